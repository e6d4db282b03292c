// The second layer, for the paths that a command names.

import { relative } from 'node:path';
import { isWithin } from '@helve/core';
import {
  isInside,
  isScratch,
  isSecret,
  judgeRead,
  judgeWrite,
  locate,
  secretAtStake,
  type Target,
  writeObstacle,
} from '../paths/judge.ts';
import { isHarmlessDevice, isSystemPath, LONGEST_PATH } from '../paths/places.ts';
import { secretsInReach } from '../paths/survey.ts';
import type { PathUse } from '../programs/usage.ts';
import type { CallScope } from '../scope.ts';
import { spread } from '../shell/args.ts';
import { isGlob, nameMatcher } from '../shell/glob.ts';
import type { Reach } from '../shell/types.ts';
import { allow, type Finding } from '../verdict.ts';

export interface Located extends Omit<PathUse, 'path' | 'cwd'> {
  /** Undefined if it is only known at run time. */
  target: Target | undefined;
}

/** Why a command may run: by a pattern that names it, or by something that allows any command. */
export interface Cover {
  named?: string;
  any?: string;
}

/** Where a use leads. Names that another command lists count as a search of the folders that it lists. */
export function locateUse({ path, cwd, ...use }: PathUse, scope: CallScope): Located[] {
  const { text, computed } = path;
  const origin = computed?.origin;
  if (origin?.kind === 'names' && origin.cwd === cwd && use.how === 'read') {
    // A command that goes through folders itself reads more than the names that it is given.
    const reach: Reach = use.reach ? { links: 'all' } : { ...origin.reach, links: origin.reach.links ?? 'files' };
    return spread(origin.roots).flatMap((root) => locateUse({ ...use, path: root, cwd, reach }, scope));
  }
  if (computed) return use.how === 'list' || use.how === 'mention' ? [] : [{ ...use, target: undefined }];
  if (text === '-' || text.length > LONGEST_PATH || isHarmlessDevice(text)) return [];
  const from = text.startsWith('/') ? '/' : cwd;
  if (from === undefined) return use.how === 'mention' ? [] : [{ ...use, target: undefined }];
  // The shell has expanded any `~` that it was going to.
  const target = locate(text.replace(/^~/, './~'), from, scope);
  return [{ ...use, target }, ...(use.isFromGit && isGlob(text) ? matchesOfPathspec(text, from, scope) : [])];
}

/** Git expands a wildcard itself, and in every folder. */
function matchesOfPathspec(pathspec: string, cwd: string, scope: CallScope): Located[] {
  const matches = nameMatcher(pathspec);
  const root = scope.inspector.realPath(cwd, '/');
  const paths = secretsInReach(root, {}, scope).filter((path) => matches(relative(root, path)));
  return paths.map((path) => ({ how: 'mention', target: { real: path, names: [path] } }));
}

export function judgeRedirectedWrite(target: Target, cover: Cover, scope: CallScope): Finding {
  if (isHarmlessDevice(target.real) || isScratch(target.real, scope))
    return allow('The temporary folder is free to use.');
  // Outside the workspace, `auto` would only send the command into the sandbox's wall.
  const isReachable = scope.mode !== 'auto' || scope.writablePaths.some((folder) => isWithin(target.real, folder));
  return judgeWrite(target, scope, isReachable ? cover.any : undefined);
}

/** What stands in the way of an operand. The command's own approval covers the rest. */
export async function judgeOperand(
  use: Omit<Located, 'target'>,
  target: Target,
  cover: Cover,
  scope: CallScope,
): Promise<Finding[]> {
  if (isHarmlessDevice(target.real) || isScratch(target.real, scope)) return [];
  if (use.how === 'write')
    return [writeObstacle(target, scope) ?? (use.replaces ? secretAtStake(target, scope) : undefined) ?? []].flat();
  const kind = scope.inspector.kindOf(target.real);
  if (use.how === 'mention') {
    // In `kubectl get secrets`, the last word is not the folder of that name.
    const isJustAWord = !kind || (kind === 'folder' && isInside(target.real, scope));
    return use.isFromGit || !isJustAWord ? [judgeRead(target, scope, 'It is only named.')] : [];
  }
  if (use.how === 'list') {
    const finding = judgeRead(target, scope, cover.named ?? cover.any);
    // That a secret file is there, and how large, is no secret.
    return finding.decision === 'ask' && isSecret(target, scope) && isInside(target.real, scope) ? [] : [finding];
  }
  const systemCover = isSystemPath(target.real) ? cover.any : undefined;
  const finding = judgeRead(target, scope, kind ? systemCover : (cover.named ?? cover.any));
  const { reach } = use;
  const isMasked = scope.hasSandbox && reach?.tracked !== 'objects';
  if (!reach || kind !== 'folder' || isMasked || finding.decision === 'deny') return [finding];
  return [finding, ...(await judgeSearch(target.real, reach, scope))];
}

/** Where the sandbox cannot hide them, the secrets that a search would read are asked about. */
async function judgeSearch(root: string, reach: Reach, scope: CallScope): Promise<Finding[]> {
  let paths = secretsInReach(root, reach, scope);
  if (reach.tracked && paths.length > 0) {
    const listed = await scope.inspector.git(
      ['ls-files', '-z', '--', ...paths.map((path) => `:(literal)${path}`)],
      root,
    );
    const tracked = listed?.split('\0').map((name) => `${root}/${name}`);
    paths = paths.filter((path) => tracked?.some((each) => isWithin(each, path)) ?? true);
  }
  return paths.map((path) => {
    const { reason, ...finding } = judgeRead(locate(path, '/', scope), scope);
    return { ...finding, reason: `${reason} This search would read it: narrow the search, or use the Grep tool.` };
  });
}
