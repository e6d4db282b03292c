// Resolves the paths in a command's arguments and redirections.

import { relative } from 'node:path';
import { type PathTarget, resolveTarget } from '../access/resolve.ts';
import { findSecretsUnder } from '../access/scan.ts';
import { withGlobMatches } from '../command/args.ts';
import { isGlob, nameMatcher } from '../command/glob.ts';
import type { FileSelection } from '../command/types.ts';
import type { PolicyCallContext } from '../context.ts';
import { isHarmlessDevice, literalPath, MAX_PATH_LENGTH } from '../paths/locations.ts';
import type { PathUse } from '../programs/types.ts';

export interface ResolvedPathUse extends Omit<PathUse, 'path' | 'cwd'> {
  /** Undefined if the path is only known at run time. */
  target: PathTarget | undefined;
}

/**
 * Resolves the path of one use. Reading the files that another command lists, as in `find src | xargs cat`, is treated
 * as a search of the listed folders.
 */
export function resolvePathUse({ path, cwd, ...use }: PathUse, context: PolicyCallContext): ResolvedPathUse[] {
  const { text, computed } = path;
  const origin = computed?.origin;
  if (origin?.kind === 'names' && origin.cwd === cwd && use.how === 'read') {
    // A recursive command reads more files than the ones that it is given.
    const selection: FileSelection = use.selection
      ? { links: 'all' }
      : { ...origin.selection, links: origin.selection.links ?? 'files' };
    return withGlobMatches(origin.roots).flatMap((root) =>
      resolvePathUse({ ...use, path: root, cwd, selection }, context),
    );
  }
  if (computed) return use.how === 'list' || use.how === 'mention' ? [] : [{ ...use, target: undefined }];
  if (text === '-' || text.length > MAX_PATH_LENGTH || isHarmlessDevice(text)) return [];
  const from = text.startsWith('/') ? '/' : cwd;
  if (from === undefined) return use.how === 'mention' ? [] : [{ ...use, target: undefined }];
  const target = resolveTarget(literalPath(text), from, context);
  return [{ ...use, target }, ...(use.isFromGit && isGlob(text) ? matchesOfPathspec(text, from, context) : [])];
}

/** The secret files that a pathspec matches. Git expands wildcards itself, and matches them in every subfolder. */
function matchesOfPathspec(pathspec: string, cwd: string, context: PolicyCallContext): ResolvedPathUse[] {
  const matches = nameMatcher(pathspec);
  const root = context.inspector.realPath(cwd, '/');
  const paths = findSecretsUnder(root, {}, context).filter((path) => matches(relative(root, path)));
  return paths.map((path) => ({ how: 'mention', target: { real: path, spellings: [path] } }));
}
