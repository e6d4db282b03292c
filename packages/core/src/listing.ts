// How search results are put to the model.

import { OUTPUT_LIMIT } from './bound.ts';
import { pathFrom } from './paths.ts';
import { quoteIfUnprintable } from './wording.ts';

/** Leaves room for notices. Past the limit the runtime cuts out the middle, and a page's offsets would lie. */
const PAGE_CHARACTERS = OUTPUT_LIMIT - 1000;

export const UNREADABLE_NOTICE = '[Some files or folders could not be read, so there may be more.]';

/** From `cwd` if it lies inside, else absolute. */
export const listedPath = (path: string, cwd: string): string => quoteIfUnprintable(pathFrom(cwd, path));

/** How many of the entries fit in one result, each on its own line. The first always counts. */
export function countThatFit(entries: readonly string[]): number {
  let length = 0;
  const firstOver = entries.findIndex((entry) => {
    length += entry.length + 1;
    return length > PAGE_CHARACTERS;
  });
  return firstOver < 0 ? entries.length : Math.max(1, firstOver);
}
