// The checkpoints hold files as they are on disk, and git holds them after its filters. This converts between the two.
import path from 'node:path';
import type { LineRange, ToolContext } from '@helve/core';
import { type BlobSource, isBlob, readBlobSizes, readBlobs, writeBlob } from '../git/blobs.ts';
import { encodeRecords, type Git } from '../git/git.ts';
import type { BlobVersion } from '../git/index-file.ts';
import { fromRaw, pathspecArguments, type RawPath } from '../git/paths.ts';

/** One file's entry in a base (HEAD or the index), and in the tree that would be committed whole. */
export interface FileVersions {
  path: RawPath;
  base: BlobVersion;
  whole: BlobVersion;
  /** For a file that HEAD lacks because the conversation moved or copied it: where it came from, and HEAD's entry there. */
  origin?: { path: RawPath; version?: BlobVersion };
}

/** The base with only this conversation's changes applied, or the reason why there is no such version. */
export type OwnBlob =
  | { kind: 'separated'; version: BlobVersion; source?: BlobSource }
  | { kind: 'inseparable'; lines: LineRange[]; otherLines: LineRange[] }
  | { kind: 'uncertain' }
  | { kind: 'unrecorded' };

/** `crlf`: git only changes the line endings. `filter`: only git can convert the file. */
type Conversion = 'crlf' | 'filter';

const FILTER_ATTRIBUTES = ['filter', 'ident', 'working-tree-encoding'];

/** Writes the new blobs with `git`, whose index must hold the `whole` versions. */
export async function* ownBlobs<File extends FileVersions>(
  git: Git,
  root: string,
  files: readonly File[],
  { changes }: ToolContext,
): AsyncGenerator<[File, OwnBlob]> {
  if (!files.length) return;
  const conversions = await readConversions(git, files);
  const hasUntracedFile = files.some(({ base, origin }) => !isBlob(base) && !origin);
  const origins = new Set(files.map(({ origin }) => origin?.path));
  for await (const [file, stored] of readBases(git, files)) {
    const name = fromRaw(file.path);
    const conversion = conversions.get(file.path);
    const base = stored && (await toDiskForm(git, file, stored, conversion));
    const own = stored && !base ? undefined : await changes.ownContent(path.join(root, name), base);
    if (own?.kind !== 'separated') {
      yield [file, own ?? { kind: 'unrecorded' }];
      continue;
    }
    const start = startOf(file);
    const mode = own.isModeOwn || !isBlob(start) ? file.whole.mode : start.mode;
    if (!own.content) {
      // The others' lines may have been written into a new file, which then looks like this conversation's own.
      const mayHaveMoved = own.hasOwn && own.hasOthers && hasUntracedFile && !origins.has(file.path);
      const version = isBlob(file.base) ? absent(file.base) : file.base;
      yield [file, mayHaveMoved ? { kind: 'inseparable', lines: [], otherLines: [] } : { kind: 'separated', version }];
    } else if (!own.hasOwn) {
      yield [file, { kind: 'separated', version: { mode, id: start.id } }];
    } else {
      const source = { content: own.content, filteredAs: conversion && name };
      const id = own.hasOthers ? await writeBlob(git, source) : file.whole.id;
      yield [file, { kind: 'separated', version: { mode: Number(mode) ? mode : '100644', id }, source }];
    }
  }
}

/** The version that the conversation's changes are applied to. */
const startOf = ({ base, origin }: FileVersions): BlobVersion => (isBlob(base) ? base : (origin?.version ?? base));

const absent = ({ id }: BlobVersion): BlobVersion => ({ mode: '000000', id: '0'.repeat(id.length) });

async function* readBases<File extends FileVersions>(
  git: Git,
  files: readonly File[],
): AsyncGenerator<[File, Buffer | undefined]> {
  const present = files.filter((file) => isBlob(startOf(file)));
  const sizeOf = await readBlobSizes(git, present.map(startOf));
  const blobs = present.map((file) => ({ file, id: startOf(file).id, size: sizeOf(startOf(file)) }));
  for await (const [{ file }, content] of readBlobs(git, blobs)) yield [file, content];
  for (const file of files) if (!isBlob(startOf(file))) yield [file, undefined];
}

/** Returns undefined if the filter fails, as it does for an LFS object that was never downloaded. */
async function toDiskForm(
  git: Git,
  file: FileVersions,
  stored: Buffer,
  conversion?: Conversion,
): Promise<Buffer | undefined> {
  if (conversion === 'crlf') return Buffer.from(stored.toString('latin1').replace(/\r?\n/g, '\r\n'), 'latin1');
  if (!conversion) return stored;
  // The plan has a temporary LFS store, and the stored objects are in the repository's.
  const reading = git.with({ config: { 'lfs.storage': undefined } });
  return reading
    .bytes(['cat-file', '--filters', `--path=${fromRaw(file.path)}`, startOf(file).id])
    .catch(() => undefined);
}

/** Line endings are read from the files, because `text=auto` accepts CRLF on disk even where a checkout writes LF. */
async function readConversions(git: Git, files: readonly FileVersions[]): Promise<Map<RawPath, Conversion>> {
  const paths = files.map((file) => file.path);
  const [endings, attributes] = await Promise.all([
    git.records(['ls-files', '-z', '--eol', ...pathspecArguments(paths)]),
    git.records(['check-attr', '-z', '--stdin', ...FILTER_ATTRIBUTES], { input: encodeRecords(paths) }),
  ]);
  const conversions = new Map<RawPath, Conversion>();
  for (const record of endings) {
    if (/^i\/lf +w\/(crlf|mixed) /.test(record)) conversions.set(record.slice(record.indexOf('\t') + 1), 'crlf');
  }
  for (let at = 0; at < attributes.length; at += 3) {
    const [name = '', , value] = attributes.slice(at, at + 3);
    if (value !== 'unspecified' && value !== 'unset') conversions.set(name, 'filter');
  }
  return conversions;
}
