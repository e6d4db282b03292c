// Decides whether a path may be read or written.

import { dirname } from 'node:path';
import { isInAny, isWithin } from '@helve/core/guard';
import { type PolicyCallContext, type PolicyContext, ruleAllowingTool } from '../context.ts';
import { displayPath, PACKAGE_SOURCES } from '../paths/locations.ts';
import { isProtected } from '../paths/sensitive.ts';
import { pathPatternFor } from '../rules/path-pattern.ts';
import { allow, ask, askUnlessAuto, type CheckResult, deny } from '../verdict.ts';
import { isInAllowedFolder, type PathTarget } from './resolve.ts';
import { isSecret, ruleAllowingSecret } from './secrets.ts';

const SYSTEM_TEMP_FOLDER = /^(\/private)?(\/var)?\/tmp\//;

/** If `allowReason` is given, a path outside the workspace is allowed for that reason and needs no rule of its own. */
export function judgeRead(target: PathTarget, context: PolicyContext, allowReason?: string): CheckResult {
  const { real, spellings } = target;
  const shown = displayPath(real, context);
  const aboutRead = (result: CheckResult): CheckResult => ({ ...result, asksAboutRead: true });
  const [denied] = context.rules.forPath('deny', 'read', spellings);
  if (denied) return deny(`The rule ${denied.text} denies reading ${shown}.`);
  const [asked] = context.rules.forPath('ask', 'read', spellings);
  if (asked) return aboutRead(ask(`The rule ${asked.text} asks before ${shown} is read.`));
  const secret = isSecret(target, context);
  if (!secret && isInAllowedFolder(real, context)) return allow(`${shown} is in the workspace.`);
  const rule = secret ? ruleAllowingSecret('read', target, context) : context.rules.forPath('allow', 'read', [real])[0];
  if (rule) return allow(`The rule ${rule.text} allows reading ${shown}.`);
  if (secret) return aboutRead(ask(`${shown} may hold secrets.`, `Read(${pathPatternFor(real, context)})`));
  if (allowReason) return allow(allowReason);
  if (isInAny(real, context.readableFolders)) return allow(`${shown} is in a readable folder.`);
  const cache = PACKAGE_SOURCES.exec(real)?.[0];
  const pattern = cache ? `${pathPatternFor(cache, context)}/**` : pathPatternFor(real, context);
  return aboutRead(ask(`${shown} is outside the workspace.`, `Read(${pattern})`));
}

/** The restriction on writing this path, if any. It takes priority over every allow rule. */
export function writeRestriction(target: PathTarget, context: PolicyCallContext): CheckResult | undefined {
  const { real, spellings } = target;
  const { rules } = context;
  const shown = displayPath(real, context);
  const denied = (rules.forPath('deny', 'write', spellings)[0] ?? rules.forPath('deny', 'read', spellings)[0])?.text;
  if (denied) return deny(`The rule ${denied} denies changing ${shown}.`);
  if (isWithin(real, context.tempDir)) return undefined;
  if (context.mode === 'plan')
    return deny(`Plan mode is read-only, so ${shown} cannot be changed. Present the plan first.`);
  const [asked] = rules.forPath('ask', 'write', spellings);
  if (asked) return ask(`The rule ${asked.text} asks before ${shown} is changed.`);
  if (spellings.some((name) => isProtected(name, context.workspace))) {
    return ask(`${shown} is protected: it decides what programs run or what is allowed.`);
  }
  return undefined;
}

/** Asks before an existing secret file is overwritten or deleted, because git rarely has a copy of it. */
export function askBeforeReplacingSecret(target: PathTarget, context: PolicyContext): CheckResult | undefined {
  const { real } = target;
  if (!isSecret(target, context) || !context.inspector.kindOf(real)) return undefined;
  if (ruleAllowingSecret('write', target, context)) return undefined;
  return ask(
    `This changes ${displayPath(real, context)}, which may hold secrets.`,
    `Edit(${pathPatternFor(real, context)})`,
  );
}

/** If `allowReason` is given, the write is allowed for that reason and needs no `Edit` rule. */
export function judgeWrite(target: PathTarget, context: PolicyCallContext, allowReason?: string): CheckResult {
  const { real } = target;
  const { rules, mode, tool } = context;
  const shown = displayPath(real, context);
  const restriction = writeRestriction(target, context);
  if (restriction?.decision === 'deny') return restriction;
  if (isWithin(real, context.tempDir)) return allow('Writing to the temporary folder is always allowed.');
  const denied = rules.forTool('deny', 'Edit');
  if (denied) return deny(`The rule ${denied} denies changing any file.`);
  if (restriction) return restriction;
  const asked = rules.forTool('ask', 'Edit');
  if (asked) return ask(`The rule ${asked} asks before any file is changed.`);

  const exactRule = `Edit(${pathPatternFor(real, context)})`;
  const secret = askBeforeReplacingSecret(target, context);
  if (secret) return secret;
  const [rule] = rules.forPath('allow', 'write', [real]);
  if (rule) return allow(`The rule ${rule.text} allows changing ${shown}.`);
  if (allowReason) return allow(allowReason);
  if (!isInAllowedFolder(real, context)) {
    const instead = SYSTEM_TEMP_FOLDER.test(real) ? ` Temporary files can go in ${context.tempDir} ($TMPDIR).` : '';
    return ask(`${shown} is outside the workspace.${instead}`, exactRule);
  }
  const toolRule = rules.forTool('allow', 'Edit') ?? ruleAllowingTool(context, tool);
  if (toolRule) return allow(`The rule ${toolRule} allows changes in the workspace.`);
  if (mode === 'acceptEdits' || mode === 'auto') return allow(`The mode ${mode} allows changes in the workspace.`);
  const folder = dirname(real);
  return askUnlessAuto(
    `This changes ${shown}.`,
    folder === context.workspace ? exactRule : `Edit(${pathPatternFor(folder, context)}/**)`,
    context,
  );
}
