import { quoteIfUnprintable } from '@helve/core';
import { type GitChange, roleOf } from './change.ts';
import { isObjectId, PACKED_REFS, refValue, shortName } from './refs.ts';

/** One line for each ref and index that the steps change, and one for the other files of each git folder. */
export function describeGitSteps(steps: readonly GitChange[]): string[] {
  return [...new Set(steps.flatMap(describe))].map(quoteIfUnprintable);
}

export const refAndIndexPaths = (changes: readonly GitChange[]): string[] =>
  changes.flatMap(({ gitDir, path }) => (['ref', 'index'].includes(roleOf(path)) ? `${gitDir}/${path}` : []));

function describe({ gitDir, path, before, after }: GitChange): string[] {
  const role = roleOf(path);
  if (role === 'note' || (role === 'reflog' && path !== 'logs/refs/stash')) return [];
  if (role === 'object') return [`restored objects in ${gitDir}`];
  if (path === PACKED_REFS || after.kind === 'folder') return [`repaired ${gitDir}`];
  const name = role === 'ref' ? path : path.replace(/\/.*/s, '/');
  const [was, value] = [refValue(before), refValue(after)];
  const detail = value ? ` to ${show(value)}` : '';
  const old = was && isObjectId(was) ? ` (was ${show(was)})` : '';
  if (role === 'reflog') return [`restored the list of stashes in ${gitDir}`];
  return [
    `${after.kind === 'absent' ? 'removed ' : 'restored'} ${gitDir}/${name}${role === 'ref' ? detail + old : ''}`,
  ];
}

const show = (value: string): string => (isObjectId(value) ? value.slice(0, 7) : shortName(value.replace('ref: ', '')));
