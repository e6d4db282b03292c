// The second layer: may this path be read, or written?

import { dirname, resolve } from 'node:path';
import { isWithin } from '@helve/core';
import { pathPatternFor } from '../rules/path-pattern.ts';
import type { Access, PathRule } from '../rules/rulebook.ts';
import type { CallScope, Scope } from '../scope.ts';
import { allow, ask, deny, type Finding } from '../verdict.ts';
import { expandHome, PACKAGE_SOURCES, showPath } from './places.ts';
import { hasSecretName, isProtected } from './sensitive.ts';

const MACHINE_TEMP = /^(\/private)?(\/var)?\/tmp\//;

/** A path as it was written, and where it leads. Either can restrict; only the real one can allow. */
export interface Target {
  real: string;
  names: readonly string[];
}

export function locate(path: string, cwd: string, { inspector, home }: Scope): Target {
  const real = inspector.realPath(path, cwd);
  const written = resolve(cwd, expandHome(path, home));
  return { real, names: real === written ? [real] : [real, written] };
}

export const isInside = (path: string, { folders, tempDir }: Scope): boolean =>
  isWithin(path, tempDir) || folders.some((folder) => isWithin(path, folder));

/** The sandbox has a `/tmp` of its own, but for the folders there that hold the workspace or the home folder. */
export function isScratch(real: string, { tempDir, hasSandbox, folders, writablePaths, home }: CallScope): boolean {
  const top = real.split('/', 3).join('/');
  const isPrivate =
    top.startsWith('/tmp/') &&
    ![...folders, ...writablePaths, home].some((each) => isWithin(each, top) || isWithin(top, each));
  return isWithin(real, tempDir) || (hasSandbox && isPrivate);
}

/** A store that holds the workspace cannot be kept from it. */
const looksSecret = (path: string, { stores, workspace }: Scope): boolean =>
  hasSecretName(path) ||
  /^\/proc\/.+\/environ$/.test(path) ||
  stores().some((store) => isWithin(path, store) && !(isWithin(workspace, store) && isWithin(path, workspace)));

/** A folder with a secret's name, such as a Python environment in `.env`, is no secret. */
export function isSecret({ real, names }: Target, scope: Scope): boolean {
  if (isWithin(real, scope.tempDir) || !names.some((name) => looksSecret(name, scope))) return false;
  return !names.some(hasSecretName) || scope.inspector.kindOf(real) !== 'folder';
}

/** Only a rule that is about secrets opens one: `Read(.env*)` does, `Read(**)` does not. */
export function ruleOpeningSecret(access: Access, { real, names }: Target, scope: Scope): PathRule | undefined {
  const isAboutSecrets = (sample: string): boolean => names.includes(sample) || looksSecret(sample, scope);
  return scope.rules.forPath('allow', access, [real]).find(({ samples }) => samples.some(isAboutSecrets));
}

/** Whether a search must leave out the file at this real path. */
export function isHidden(path: string, scope: Scope): boolean {
  const target = { real: path, names: [path] };
  if (scope.rules.forPath('deny', 'read', [path]).length > 0) return true;
  if (scope.rules.forPath('ask', 'read', [path]).length > 0) return true;
  return isSecret(target, scope) && !ruleOpeningSecret('read', target, scope);
}

/** `cover` is the reason, if there is one, why a path outside the workspace needs no rule of its own. */
export function judgeRead(target: Target, scope: Scope, cover?: string): Finding {
  const { real, names } = target;
  const shown = showPath(real, scope);
  const guarded = (finding: Finding): Finding => ({ ...finding, guardsContent: true });
  const [denied] = scope.rules.forPath('deny', 'read', names);
  if (denied) return deny(`The rule ${denied.text} denies reading ${shown}.`);
  const [asked] = scope.rules.forPath('ask', 'read', names);
  if (asked) return guarded(ask(`The rule ${asked.text} asks before ${shown} is read.`));
  const secret = isSecret(target, scope);
  if (!secret && isInside(real, scope)) return allow(`${shown} is in the workspace.`);
  const rule = secret ? ruleOpeningSecret('read', target, scope) : scope.rules.forPath('allow', 'read', [real])[0];
  if (rule) return allow(`The rule ${rule.text} allows reading ${shown}.`);
  if (secret) return guarded(ask(`${shown} may hold secrets.`, `Read(${pathPatternFor(real, scope)})`));
  if (cover) return allow(cover);
  const cache = PACKAGE_SOURCES.exec(real)?.[0];
  const pattern = cache ? `${pathPatternFor(cache, scope)}/**` : pathPatternFor(real, scope);
  return guarded(ask(`${shown} is outside the workspace.`, `Read(${pattern})`));
}

/** What stands in the way of a write, whatever else allows it. */
export function writeObstacle(target: Target, scope: CallScope): Finding | undefined {
  const { real, names } = target;
  const { rules } = scope;
  const shown = showPath(real, scope);
  const denied = (rules.forPath('deny', 'write', names)[0] ?? rules.forPath('deny', 'read', names)[0])?.text;
  if (denied) return deny(`The rule ${denied} denies changing ${shown}.`);
  if (isWithin(real, scope.tempDir)) return undefined;
  if (scope.mode === 'plan')
    return deny(`Plan mode is read-only, so ${shown} cannot be changed. Present the plan first.`);
  const [asked] = rules.forPath('ask', 'write', names);
  if (asked) return ask(`The rule ${asked.text} asks before ${shown} is changed.`);
  if (names.some((name) => isProtected(name, scope.workspace))) {
    return ask(`${shown} is protected: it decides what programs run or what is allowed.`);
  }
  return undefined;
}

/** The question before a secret file is overwritten or deleted. Git rarely holds a copy of one. */
export function secretAtStake(target: Target, scope: Scope): Finding | undefined {
  const { real } = target;
  if (!isSecret(target, scope) || !scope.inspector.kindOf(real)) return undefined;
  if (ruleOpeningSecret('write', target, scope)) return undefined;
  return ask(`This changes ${showPath(real, scope)}, which may hold secrets.`, `Edit(${pathPatternFor(real, scope)})`);
}

/** `cover` is the reason, if there is one, why the write needs no `Edit` rule. */
export function judgeWrite(target: Target, scope: CallScope, cover?: string): Finding {
  const { real } = target;
  const { rules, mode, tool } = scope;
  const shown = showPath(real, scope);
  const obstacle = writeObstacle(target, scope);
  if (obstacle?.decision === 'deny') return obstacle;
  if (isWithin(real, scope.tempDir)) return allow('The temporary folder is free to use.');
  const denied = rules.forTool('deny', 'Edit');
  if (denied) return deny(`The rule ${denied} denies changing any file.`);
  if (obstacle) return obstacle;
  const asked = rules.forTool('ask', 'Edit');
  if (asked) return ask(`The rule ${asked} asks before any file is changed.`);

  const exact = `Edit(${pathPatternFor(real, scope)})`;
  const secret = secretAtStake(target, scope);
  if (secret) return secret;
  const [rule] = rules.forPath('allow', 'write', [real]);
  if (rule) return allow(`The rule ${rule.text} allows changing ${shown}.`);
  if (cover) return allow(cover);
  if (!isInside(real, scope)) {
    const instead = MACHINE_TEMP.test(real) ? ` Temporary files can go in ${scope.tempDir} ($TMPDIR).` : '';
    return ask(`${shown} is outside the workspace.${instead}`, exact);
  }
  const bare = rules.forTool('allow', 'Edit') ?? rules.forTool('allow', tool);
  if (bare) return allow(`The rule ${bare} allows changes in the workspace.`);
  if (mode === 'acceptEdits' || mode === 'auto') return allow(`The mode ${mode} allows changes in the workspace.`);
  const folder = dirname(real);
  return ask(
    `This changes ${shown}.`,
    folder === scope.workspace ? exact : `Edit(${pathPatternFor(folder, scope)}/**)`,
  );
}
