// The deletions that undo cannot repair: it keeps the workspace's files, but not the repository or what lies outside.
import { isWithin } from '@helve/core';
import { type Part, quoted } from '../commands/line.ts';
import { isInside, isScratch } from '../paths/judge.ts';
import { showPath } from '../paths/places.ts';
import type { CallScope } from '../scope.ts';
import { isVital } from './catastrophes.ts';
import { deletedOperands, deletionsOf } from './deletions.ts';

const FOLDERS_SEARCHED = 500;

/** Completes "the command …". */
export function fileLossOf(part: Part, scope: CallScope): string | undefined {
  const lost = lostForGood(part, scope);
  return lost ? `deletes ${lost}, which undo cannot bring back.` : strayDeletion(part, scope);
}

function lostForGood(part: Part, scope: CallScope): string | undefined {
  // Even without a sandbox, `/tmp` holds nothing that is meant to last.
  const deletions = deletionsOf(part, scope).filter(({ path }) => !isScratch(path, { ...scope, hasSandbox: true }));
  const whole = deletions.find(
    ({ path, extent }) => extent === 'all' && scope.folders.some((folder) => isWithin(folder, path)),
  )?.path;
  if (whole) return `all of ${whole === scope.workspace ? 'the workspace' : whole}`;
  const history = deletions.find(({ path, extent }) => extent !== 'some' && /\/\.git(\/(objects|refs))?$/.test(path));
  const repository =
    history?.path ??
    repositoryAmong(
      deletions.filter(({ extent }) => extent === 'all').map(({ path }) => path),
      scope,
    );
  if (repository) return `the history in ${showPath(repository, scope)}`;
  if (scope.hasSandbox) return undefined;
  const outside = deletions.find(({ path }) => !isInside(path, scope) && scope.inspector.kindOf(path));
  return outside && `files outside the workspace (${showPath(outside.path, scope)})`;
}

/** The git folder of a repository with commits, in or under one of these paths. The shallow folders are tried first. */
function repositoryAmong(paths: string[], { inspector }: CallScope): string | undefined {
  // A link is removed, not what it leads to.
  const queue = paths.filter((path) => inspector.kindOf(path) === 'folder' && inspector.realPath(path, '/') === path);
  for (const [index, folder] of queue.entries()) {
    if (index === FOLDERS_SEARCHED) break;
    for (const { name, isFolder, isLink } of inspector.entries(folder)) {
      if (!isFolder || isLink || name === 'node_modules') continue;
      if (name !== '.git') queue.push(`${folder}/${name}`);
      else if (inspector.kindOf(`${folder}/.git/logs/HEAD`)) return `${folder}/.git`;
    }
  }
  return undefined;
}

/** An empty variable, or a `cd` to one, turns these on the root or the home folder. */
function strayDeletion(part: Part, scope: CallScope): string | undefined {
  for (const [{ text, computed }] of deletedOperands(part)) {
    if (part.cwd === undefined && /^(\.\/)?\*$/.test(text)) {
      return 'empties a folder that is not known beforehand. Name the folder instead.';
    }
    const left = computed ? withEmptyVariables(text, scope.home) : '';
    if (left.startsWith('/') && isVital(left, scope)) {
      return `deletes from ${showPath(left, scope)} if a variable in ${quoted(text)} is empty. Write \${name:?} instead.`;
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
