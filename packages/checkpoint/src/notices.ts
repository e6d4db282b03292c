import { limitList, quoteIfUnprintable } from '@helve/core';
import type { Change } from './change.ts';
import { UNRECORDED_REASONS, type UnrecordedReason } from './state.ts';

/** Only the reasons that would surprise a user get a notice. */
const NOTABLE_REASONS: UnrecordedReason[] = ['large', 'unreadable'];
const MAX_NAMED = 5;

export function noticesFor(changes: readonly Change[]): string[] {
  return NOTABLE_REASONS.flatMap((reason) => {
    const affected = changes.filter(({ before, after }) =>
      [before, after].some((state) => state?.kind === 'unrecorded' && state.why === reason),
    );
    const names = [...new Set(affected.map(({ path }) => quoteIfUnprintable(path)))];
    return names.length
      ? [`Undo does not cover ${limitList(names, MAX_NAMED).join(', ')}: ${UNRECORDED_REASONS[reason]}.`]
      : [];
  });
}
