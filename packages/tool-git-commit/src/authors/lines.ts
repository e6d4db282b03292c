import type { LineRange } from '@helve/core';
import { isBlob } from '../git/blobs.ts';
import type { Git } from '../git/git.ts';
import type { BlobVersion } from '../git/index-file.ts';

/** The lines that a diff adds or removes, each with its sign. */
export async function changedLines(git: Git, from: BlobVersion, to: BlobVersion): Promise<Set<string>> {
  return new Set((await diffHunks(git, from, to)).filter((line) => /^[+-]/.test(line)));
}

/** Where `to` differs from `from`, in the line numbers of `to`. */
export async function changedRanges(git: Git, from: BlobVersion, to: BlobVersion): Promise<LineRange[]> {
  return (await diffHunks(git, from, to)).flatMap((line) => parseHunkHeader(line) ?? []);
}

/** The new side of a hunk. For one that only removes lines, git gives the number of the line before it. */
export function parseHunkHeader(line: string): LineRange | undefined {
  const [, start, count = '1'] = /^@@ -[\d,]+ \+(\d+)(?:,(\d+))? @@/.exec(line) ?? [];
  return start ? { start: Number(start) + (count === '0' ? 1 : 0), count: Number(count) } : undefined;
}

async function diffHunks(git: Git, from: BlobVersion, to: BlobVersion): Promise<string[]> {
  const idOf = (version: BlobVersion): string | Promise<string> =>
    isBlob(version) ? version.id : git.text(['hash-object', '-w', '--stdin']);
  const flags = [
    '--no-ext-diff',
    '--no-textconv',
    '--no-color',
    '-U0',
    '--inter-hunk-context=0',
    '--diff-algorithm=myers',
  ];
  const diff = await git.text(['diff', ...flags, await idOf(from), await idOf(to), '--']);
  const start = diff.indexOf('\n@@ ');
  return start < 0 ? [] : diff.slice(start + 1).split('\n');
}
