import path from 'node:path';
import type { ToolContext } from '@helve/core';
import { isBlob } from '../git/blobs.ts';
import { diffIndex } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import { type BlobVersion, isSameVersion } from '../git/index-file.ts';
import { fromRaw, type RawPath, toRaw } from '../git/paths.ts';
import { emptyTree, type Repository } from '../git/repository.ts';
import type { PathSelection } from '../plan/selection.ts';
import { changedLines } from './lines.ts';
import { type FileVersions, type OwnBlob, ownBlobs } from './own-blobs.ts';

/** A file that differs from HEAD, which is its `base`. */
export interface AttributedFile extends FileVersions {
  /** Who made the changes. `both` includes a change that may be either's. */
  by: 'me' | 'others' | 'both' | 'unknown';
  /** Absent if this conversation made all of the changes, or never changed the file. */
  own?: OwnBlob;
}

/** Finds out who made each change that is staged in `git`'s index. */
export async function attribute(
  git: Git,
  { root, head }: Repository,
  selection: PathSelection,
  context: ToolContext,
): Promise<AttributedFile[]> {
  const tree = head.commit?.tree ?? (await emptyTree(git));
  const staged = await diffIndex(git, tree);
  const files = staged.map(
    ({ path, before, after }): AttributedFile => ({ path, base: after, whole: before, by: 'others' }),
  );
  const touched = new Set(
    (await context.changes.byConversation()).map((name) => path.resolve(context.workspace, name)),
  );
  const candidates = files.filter((file) => touched.has(path.join(root, fromRaw(file.path))));
  const differsOnDisk = new Set(selection.modified.map((entry) => entry.path));
  for (const entry of selection.named) differsOnDisk.delete(entry.path);

  await findOrigins(git, { root, tree }, candidates, context);
  for await (const [file, own] of ownBlobs(git, root, candidates, context)) {
    file.by = authorOnDisk(file, own);
    if (file.by === 'both' && differsOnDisk.has(file.path)) file.by = await authorInIndex(git, file, own);
    if (file.by !== 'me') file.own = own;
  }
  return files;
}

/** Sets the `origin` of the new files that the conversation moved or copied. */
async function findOrigins(
  git: Git,
  { root, tree }: { root: string; tree: string },
  files: readonly FileVersions[],
  { changes }: ToolContext,
): Promise<void> {
  for (const file of files.filter(({ base }) => !isBlob(base))) {
    const origin = await changes.originOf(path.join(root, fromRaw(file.path)));
    if (origin) file.origin = { path: toRaw(path.relative(root, origin)) };
  }
  const origins = files.flatMap(({ origin }) => origin ?? []);
  if (!origins.length) return;
  const wanted = new Set(origins.map((origin) => origin.path));
  const inHead = new Map<RawPath, BlobVersion>();
  for (const record of await git.records(['ls-tree', '-r', '-z', '--full-tree', tree])) {
    const name = record.slice(record.indexOf('\t') + 1);
    if (!wanted.has(name)) continue;
    const [mode = '', , id = ''] = record.split(/[ \t]/);
    inHead.set(name, { mode, id });
  }
  for (const origin of origins) origin.version = inHead.get(origin.path);
}

function authorOnDisk({ base, whole }: FileVersions, own: OwnBlob): AttributedFile['by'] {
  if (own.kind !== 'separated') return own.kind === 'unrecorded' ? 'unknown' : 'both';
  if (isSameVersion(own.version, whole)) return 'me';
  return isSameVersion(own.version, base) ? 'others' : 'both';
}

/** Authors are known for the file on disk. A staged version that differs from it is judged by the lines that it shares. */
async function authorInIndex(git: Git, { base, whole }: FileVersions, own: OwnBlob): Promise<AttributedFile['by']> {
  if (own.kind !== 'separated') return 'unknown';
  const [mine, staged] = await Promise.all([changedLines(git, base, own.version), changedLines(git, base, whole)]);
  const shared = [...staged].filter((line) => mine.has(line)).length;
  if (shared === 0) return 'others';
  return shared === staged.size ? 'me' : 'both';
}
