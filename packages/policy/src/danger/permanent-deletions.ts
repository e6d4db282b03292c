// Detects deletions that undo cannot restore. Undo saves the workspace's files, but not git's history or files
// elsewhere.

import { isWithin } from '@helve/core/guard';
import { isInAllowedFolder, isTemporary } from '../access/resolve.ts';
import type { ShellCommand } from '../command/types.ts';
import type { PolicyCallContext } from '../context.ts';
import { inlineCode } from '../format.ts';
import { displayPath } from '../paths/locations.ts';
import { deletedOperands, deletionsOf } from './deletions.ts';
import { isCriticalFolder } from './never-allowed.ts';

const MAX_FOLDERS_SEARCHED = 500;

/** Describes the danger as the rest of a sentence that starts with the command. Undefined if there is none. */
export function describePermanentDeletion(command: ShellCommand, context: PolicyCallContext): string | undefined {
  const lost = unrecoverableTarget(command, context);
  return lost ? `deletes ${lost}, which undo cannot restore.` : describeEmptyVariableRisk(command, context);
}

function unrecoverableTarget(command: ShellCommand, context: PolicyCallContext): string | undefined {
  // Files in `/tmp` are treated as disposable even without a sandbox.
  const deletions = deletionsOf(command, context).filter(
    ({ path }) => !isTemporary(path, { ...context, hasSandbox: true }),
  );
  const whole = deletions.find(
    ({ path, extent }) => extent === 'all' && context.folders.some((folder) => isWithin(folder, path)),
  )?.path;
  if (whole) return `all of ${whole === context.workspace ? 'the workspace' : whole}`;
  const history = deletions.find(({ path, extent }) => extent !== 'some' && /\/\.git(\/(objects|refs))?$/.test(path));
  const repository =
    history?.path ??
    findRepositoryUnder(
      deletions.filter(({ extent }) => extent === 'all').map(({ path }) => path),
      context,
    );
  if (repository) return `the history in ${displayPath(repository, context)}`;
  if (context.hasSandbox) return undefined;
  const outside = deletions.find(({ path }) => !isInAllowedFolder(path, context) && context.inspector.kindOf(path));
  return outside && `files outside the workspace (${displayPath(outside.path, context)})`;
}

/**
 * Finds the git folder of a repository that has commits, in or under one of these paths. The search is breadth-first.
 */
function findRepositoryUnder(paths: string[], { inspector }: PolicyCallContext): string | undefined {
  // Skip symbolic links, because deleting one does not delete its target.
  const queue = paths.filter((path) => inspector.kindOf(path) === 'folder' && inspector.realPath(path, '/') === path);
  for (const [index, folder] of queue.entries()) {
    if (index === MAX_FOLDERS_SEARCHED) break;
    for (const { name, isFolder, isLink } of inspector.entries(folder)) {
      if (!isFolder || isLink || name === 'node_modules') continue;
      if (name !== '.git') queue.push(`${folder}/${name}`);
      else if (inspector.kindOf(`${folder}/.git/logs/HEAD`)) return `${folder}/.git`;
    }
  }
  return undefined;
}

/**
 * Detects a deletion that would hit the root or home folder if a variable in its path, or in an earlier `cd`, were
 * empty.
 */
function describeEmptyVariableRisk(command: ShellCommand, context: PolicyCallContext): string | undefined {
  for (const [{ text, computed }] of deletedOperands(command)) {
    if (command.cwd === undefined && /^(\.\/)?\*$/.test(text)) {
      return 'empties a folder that is not known beforehand. Name the folder instead.';
    }
    const left = computed ? withEmptyVariables(text, context.home) : '';
    if (left.startsWith('/') && isCriticalFolder(left, context)) {
      return `deletes from ${displayPath(left, context)} if a variable in ${inlineCode(text)} is empty. Write \${name:?} instead.`;
    }
  }
  return undefined;
}

function withEmptyVariables(text: string, home: string): string {
  const path = text.replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => home).replace(/\$(\w+|\{\w+\})/g, '');
  return path
    .replace(/\/+/g, '/')
    .replace(/\/\*$/, '/')
    .replace(/(?<=.)\/$/, '');
}
