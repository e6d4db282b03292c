import { batches } from '../utils.ts';
import type { Git } from './git.ts';
import type { BlobVersion } from './index-file.ts';

const BATCH_BYTES = 16 * 2 ** 20;
/** Allows for the header line that git prints before each blob. */
const HEADER_BYTES = 100;

/** False for an absent file and for a submodule. */
export const isBlob = ({ mode }: BlobVersion): boolean => mode.startsWith('10') || mode.startsWith('12');

/** Returns a function that looks up the size of any of these versions. */
export async function readBlobSizes(
  git: Git,
  versions: readonly BlobVersion[],
): Promise<(version: BlobVersion) => number> {
  const ids = versions.filter(isBlob).map(({ id }) => id);
  const output = ids.length ? await git.text(['cat-file', '--batch-check=%(objectsize)'], { input: asLines(ids) }) : '';
  const sizes = new Map(output.split('\n').map((size, index) => [ids[index], Number(size) || 0]));
  return ({ id }) => sizes.get(id) ?? 0;
}

/** Reads each item's blob, in batches, so that memory does not grow with the commit. */
export async function* readBlobs<Item extends { id: string; size: number }>(
  git: Git,
  items: readonly Item[],
): AsyncGenerator<[Item, Buffer]> {
  for (const batch of batches(items, ({ size }) => size, BATCH_BYTES)) {
    const maxBytes = batch.reduce((sum, { size }) => sum + size + HEADER_BYTES, 0);
    const output = await git.bytes(['cat-file', '--batch'], { input: asLines(batch.map(({ id }) => id)), maxBytes });
    let position = 0;
    for (const item of batch) {
      const start = output.indexOf('\n', position) + 1;
      position = start + item.size + 1;
      yield [item, output.subarray(start, start + item.size)];
    }
  }
}

const asLines = (ids: readonly string[]): string => `${ids.join('\n')}\n`;

/** A blob that is yet to be stored. With `filteredAs`, the content passes through that path's filters first. */
export interface BlobSource {
  content: Uint8Array;
  filteredAs?: string;
}

export const writeBlob = (git: Git, { content, filteredAs }: BlobSource): Promise<string> =>
  git.text(['hash-object', '-w', filteredAs ? `--path=${filteredAs}` : '--no-filters', '--stdin'], { input: content });
