import type { LineMatch } from '@helve/core';

/** As grep prints it: colons on the matching line, dashes on its neighbours. */
export function formatMatch({ line, text, before, after }: LineMatch, path: string, isNumbered: boolean): string {
  return [...before, text, ...after]
    .map((each, index) => {
      const fields = isNumbered ? [path, line - before.length + index, each] : [path, each];
      return fields.join(index === before.length ? ':' : '-');
    })
    .join('\n');
}

/** Whether lines that are not shown lie between two matches. */
export function isApart(previous: LineMatch | undefined, next: LineMatch): boolean {
  if (!previous) return false;
  return previous.path !== next.path || previous.line + previous.after.length + 1 < next.line - next.before.length;
}
