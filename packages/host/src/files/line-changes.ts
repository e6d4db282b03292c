/** The `removed` lines, from index `start`, are replaced by `added`. Each line includes its line ending. */
interface LineChange {
  start: number;
  removed: string[];
  added: string[];
}

/** Diffing takes quadratic time. Beyond this limit, all lines between the first and last difference are reported as changed. */
const MAX_DIFFERING_LINES = 1000;

export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The lines in which two texts differ. */
export async function lineChanges(before: string, after: string): Promise<LineChange[]> {
  const old = splitLines(before);
  const next = splitLines(after);
  const shorter = Math.min(old.length, next.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && old[head] === next[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const removed = old.slice(head, old.length - tail);
  const added = next.slice(head, next.length - tail);
  if (removed.length + added.length === 0) return [];

  const kept = new Set(removed);
  const parts = added.some((line) => kept.has(line))
    ? (await import('diff')).diffArrays(removed, added, { maxEditLength: MAX_DIFFERING_LINES })
    : undefined;
  if (!parts) return [{ start: head, removed, added }];

  const changes: LineChange[] = [];
  let line = head;
  let open: LineChange | undefined;
  for (const part of parts) {
    if (part.added || part.removed) {
      if (!open) {
        open = { start: line, removed: [], added: [] };
        changes.push(open);
      }
      open[part.added ? 'added' : 'removed'] = part.value;
    } else {
      open = undefined;
    }
    if (!part.added) line += part.value.length;
  }
  return changes;
}
