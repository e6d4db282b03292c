import type { LineMatch } from '@helve/core';

/** Uses grep's format: colons on the matching line, and dashes on context lines. */
export function formatMatch(
  { line, text, before, after }: LineMatch,
  path: string | undefined,
  isNumbered: boolean,
): string {
  return [...before, text, ...after]
    .map((each, index) => {
      const fields = isNumbered ? [path, line - before.length + index, each] : [path, each];
      return fields.filter((field) => field !== undefined).join(index === before.length ? ':' : '-');
    })
    .join('\n');
}

/** Whether there are lines between two matches that are not shown. */
export function hasGapBetween(previous: LineMatch | undefined, next: LineMatch): boolean {
  if (!previous) return false;
  return previous.path !== next.path || previous.line + previous.after.length + 1 < next.line - next.before.length;
}
