import type { Author, Checkpoints, Restoration } from '@helve/checkpoint';
import type { Conversation } from './conversation/conversation.ts';
import type { PastRequest } from './conversation/model-context.ts';
import { UserError } from './errors.ts';
import type { RestoreOptions } from './types.ts';

export const FILES_KEPT_NOTE =
  'The user rewound the conversation to here, but not the files. They may hold changes from turns that you no longer see.';

export function requestAt({ context }: Conversation, index: number): PastRequest {
  const request = context.requests[index];
  if (request) return request;
  throw new UserError(`There is no request ${index + 1}: the conversation has ${context.requests.length}.`);
}

/**
 * Gives the files the state of the attempt that was resumed. It rewinds what the attempt that was left has changed
 * since the two parted, and then reverses the resumed attempt's own rewind. Returns one result for each step that had
 * something to do, and stops at a step that fails.
 */
export async function switchAttempt(
  checkpoints: Required<Checkpoints>,
  { left, resumed }: { left?: Author; resumed: Author },
  options: RestoreOptions,
): Promise<Restoration[]> {
  const results: Restoration[] = [];
  const startedAt = left && partedAt(left, resumed);
  const { isRewind } = await checkpoints.redo({ author: resumed, dryRun: true });
  if (left && startedAt !== undefined) {
    const result = await checkpoints.rewind({ ...options, author: left, startedAt });
    if (!result.ok) return [result];
    if (result.paths.length > 0) results.push(result);
  }
  // In a dry run the first step has not happened, so its files would look like conflicts.
  const force = options.force || (options.dryRun && results.length > 0);
  if (isRewind) results.push(await checkpoints.redo({ ...options, author: resumed, force }));
  return results;
}

/** The time until which two conversations share their changes. Undefined if they have no common origin. */
function partedAt(one: Author, other: Author): number | undefined {
  const lineOf = ({ conversation, ancestors = [] }: Author): Map<string, number> =>
    new Map([
      ...ancestors.map((ancestor) => [ancestor.conversation, ancestor.before] as const),
      [conversation, Number.POSITIVE_INFINITY],
    ]);
  const others = lineOf(other);
  const shared = [...lineOf(one)].flatMap(([id, before]) =>
    others.has(id) ? Math.min(before, others.get(id) ?? 0) : [],
  );
  return shared.length > 0 ? Math.max(...shared) : undefined;
}
