// Helpers for tools that list search results for the model.

import type { SearchCoverage } from './machine/search.ts';
import { OUTPUT_LIMIT } from './truncate.ts';

/** Leaves room for notices. The runtime cuts the middle out of a longer result, which would make its offsets wrong. */
const PAGE_CHARACTERS = OUTPUT_LIMIT - 1000;

/** Lines that tell the model what a search could not look at. */
export const coverageNotices = ({ hasUnreadable }: SearchCoverage): string[] =>
  hasUnreadable ? ['[Some files or folders could not be read, so there may be more.]'] : [];

/** How many of the entries fit in one result, with one entry on each line. The first entry is always included. */
export function countThatFit(entries: readonly string[]): number {
  let length = 0;
  const firstOver = entries.findIndex((entry) => {
    length += entry.length + 1;
    return length > PAGE_CHARACTERS;
  });
  return firstOver < 0 ? entries.length : Math.max(1, firstOver);
}
