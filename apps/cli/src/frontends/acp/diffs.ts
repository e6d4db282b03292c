import type { FileDiff } from '@helve/core';
import { isObject } from '@helve/system';

interface Hunk {
  path: string;
  /** The first changed line, in the new file. */
  line: number;
  /** Null if the file is new. */
  oldText: string | null;
  newText: string;
}

type DiffData = FileDiff & { isNew?: boolean };

const HUNK = /^@@ -\S+ \+(\d+).*\n((?:[-+ \\][^\n]*\n)*)/gm;

const isDiffData = (value: unknown): value is DiffData =>
  isObject(value) && typeof value.path === 'string' && typeof value.diff === 'string';

/** The diffs in the data of a preview or a result. Any tool's data may be a `FileDiff`, or have some in `files`. */
export function diffsIn(data: unknown): DiffData[] {
  return (isObject(data) && Array.isArray(data.files) ? data.files : [data]).filter(isDiffData);
}

/** The protocol takes the text before and after, so each hunk of the unified diff becomes such a pair. */
export function hunksOf({ path, diff, isNew }: DiffData): Hunk[] {
  return [...diff.matchAll(HUNK)].map(([, start, body = '']) => {
    const lines = body.match(/[^\n]*\n(?:\\ No newline[^\n]*\n)?/g) ?? [];
    const side = (sign: string): string =>
      lines
        .filter((line) => line.startsWith(' ') || line.startsWith(sign))
        .map((line) => line.slice(1).replace(/\n\\.*\n$/, ''))
        .join('');
    const line = Math.max(1, Number(start) + lines.findIndex((each) => !each.startsWith(' ')));
    return { path, line, oldText: isNew ? null : side('-'), newText: side('+') };
  });
}
