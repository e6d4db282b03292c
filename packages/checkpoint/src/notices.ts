import { limitList, quoteIfUnprintable } from '@helve/core';
import type { Change } from './change.ts';
import { GAPS, type Gap } from './state.ts';

/** The gaps that a user would not expect. */
const NOTABLE: Gap[] = ['large', 'unreadable'];
const MAX_NAMED = 5;

export function noticesFor(changes: readonly Change[]): string[] {
  return NOTABLE.flatMap((gap) => {
    const affected = changes.filter(({ before, after }) =>
      [before, after].some((state) => state?.kind === 'unrecorded' && state.why === gap),
    );
    const names = [...new Set(affected.map(({ path }) => quoteIfUnprintable(path)))];
    return names.length ? [`Undo does not cover ${limitList(names, MAX_NAMED).join(', ')}: ${GAPS[gap]}.`] : [];
  });
}
