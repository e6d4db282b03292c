// Resolves a path, and tells whether it is in the workspace or a temporary folder.

import { resolve } from 'node:path';
import { expandHome, isInAny, isWithin } from '@helve/core/guard';
import type { PolicyCallContext, PolicyContext } from '../context.ts';

/**
 * A path with its symbolic links resolved (`real`). `spellings` also has the path as it was written. Deny and ask rules
 * match any spelling, but allow rules match only the real path.
 */
export interface PathTarget {
  real: string;
  spellings: readonly string[];
}

export function resolveTarget(path: string, cwd: string, { inspector, home }: PolicyContext): PathTarget {
  const real = inspector.realPath(path, cwd);
  const written = resolve(cwd, expandHome(path, home));
  return { real, spellings: real === written ? [real] : [real, written] };
}

export const isInAllowedFolder = (path: string, { folders, tempDir }: PolicyContext): boolean =>
  isWithin(path, tempDir) || isInAny(path, folders);

/**
 * Whether the path is in the temporary folder or the sandbox's private `/tmp`. Folders in `/tmp` that contain the
 * workspace, the home folder or a writable path are shared with the machine, and so are not temporary.
 */
export function isTemporary(
  real: string,
  { tempDir, hasSandbox, folders, writablePaths, home }: PolicyCallContext,
): boolean {
  const top = real.split('/', 3).join('/');
  const isPrivate =
    top.startsWith('/tmp/') &&
    ![...folders, ...writablePaths, home].some((each) => isWithin(each, top) || isWithin(top, each));
  return isWithin(real, tempDir) || (hasSandbox && isPrivate);
}
