import type { LineRange } from '@helve/core';
import type { Git } from '../git/git.ts';
import { fromRaw } from '../git/paths.ts';
import type { AttributedFile } from './attribute.ts';
import { changedRanges, parseHunkHeader } from './lines.ts';

const EVERYWHERE: LineRange[] = [{ start: 0, count: Number.POSITIVE_INFINITY }];

/** Finds the changes by others in the preview's diff. Returns the indexes of those lines of its text. */
export async function findOthersLines(git: Git, diff: string, files: readonly AttributedFile[]): Promise<number[]> {
  if (!files.length) return [];
  const marked: number[] = [];
  let ranges: LineRange[] = [];
  /** The number in the new file of the next line. It is undefined in a file's header. */
  let number: number | undefined;
  for (const [index, line] of diff.split('\n').entries()) {
    const hunk = parseHunkHeader(line);
    if (line.startsWith('diff --git ')) {
      const file = files.find(({ path }) => isHeaderOf(line, fromRaw(path)));
      [ranges, number] = [file ? await rangesByOthers(git, file) : [], undefined];
    } else if (hunk) {
      number = hunk.start;
    } else if (number !== undefined) {
      const at = number;
      const covers = ({ start, count }: LineRange): boolean => at === start || (at > start && at < start + count);
      if (line.startsWith('-') && ranges.some(covers)) marked.push(index);
      if (line.startsWith('+') && ranges.some((range) => range.count > 0 && covers(range))) marked.push(index);
      if (/^[+ ]/.test(line)) number++;
    }
  }
  return marked;
}

const isHeaderOf = (line: string, path: string): boolean =>
  line.endsWith(` b/${path}`) || line.endsWith(` ${JSON.stringify(`b/${path}`)}`);

async function rangesByOthers(git: Git, { own, whole }: AttributedFile): Promise<LineRange[]> {
  if (own?.kind === 'separated') return changedRanges(git, own.version, whole);
  return own?.kind === 'inseparable' && own.lines.length ? [...own.lines, ...own.otherLines] : EVERYWHERE;
}
