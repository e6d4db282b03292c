import { type ToolContext, ToolError } from '@helve/core';
import type { BlobSource } from '../git/blobs.ts';
import type { Git } from '../git/git.ts';
import { type BlobVersion, type IndexEntry, isSameVersion, setEntries } from '../git/index-file.ts';
import type { RawPath } from '../git/paths.ts';
import type { Repository } from '../git/repository.ts';
import type { PathSelection } from '../plan/selection.ts';
import type { CommitRequest } from '../types.ts';
import { type AttributedFile, attribute } from './attribute.ts';
import { ownBlobs } from './own-blobs.ts';
import { inseparableError, mixedError, stagedConflictError } from './refusals.ts';

/** How a commit with `scope: "mine"` differs from one of the whole files. */
export interface OwnPart {
  /** The entries that are committed instead of what is on disk. */
  committed: IndexEntry[];
  /** The only entries of the user's index that change: each gains this conversation's changes. */
  staged: IndexEntry[];
  /** What those entries refer to. The plan's object store is temporary, so they are written again for the commit. */
  blobs: (BlobSource & { id: string })[];
}

interface ScopeOutcome {
  /** The files in the commit that hold changes by others, or may. */
  withOthers: AttributedFile[];
  ownPart?: OwnPart;
}

/** Applies `scope` to the whole files that are staged in `git`'s index. Throws if it cannot be met. */
export async function applyScope(
  git: Git,
  { scope }: CommitRequest,
  { repository, selection }: { repository: Repository; selection: PathSelection },
  context: ToolContext,
): Promise<ScopeOutcome> {
  const files = await attribute(git, repository, selection, context);
  if (scope !== 'mine') {
    const mixed = files.filter(({ by }) => by === 'both');
    if (mixed.length && !scope) throw mixedError(mixed);
    return { withOthers: files.filter(({ by }) => by !== 'me') };
  }

  const inseparable = files.filter(({ own }) => own && own.kind !== 'separated');
  if (inseparable.length) throw await inseparableError(git, inseparable);
  const ownPart: OwnPart = { committed: [], staged: [], blobs: [] };
  const inIndex = new Map<RawPath, BlobVersion>(selection.named.map((entry) => [entry.path, entry.inIndex]));
  const partlyStaged: AttributedFile[] = [];
  for (const file of files) {
    const { path, base, whole, by, own } = file;
    const { version = by === 'me' ? whole : base, source } = own?.kind === 'separated' ? own : {};
    if (source) ownPart.blobs.push({ ...source, id: version.id });
    const staged = inIndex.get(path) ?? base;
    if (by !== 'me') ownPart.committed.push({ path, ...version });
    if (by === 'others' || isSameVersion(staged, whole)) continue;
    if (isSameVersion(staged, base)) ownPart.staged.push({ path, ...version });
    else partlyStaged.push({ ...file, base: staged });
  }
  if (files.length && files.every(({ by }) => by === 'others')) {
    throw new ToolError(
      'Nothing to commit: this conversation made none of the changes in these paths. If the user wants them committed, set scope to "all".',
    );
  }
  for await (const [{ path }, own] of ownBlobs(git, repository.root, partlyStaged, context)) {
    if (own.kind !== 'separated') throw stagedConflictError(path);
    ownPart.staged.push({ path, ...own.version });
    if (own.source) ownPart.blobs.push({ ...own.source, id: own.version.id });
  }
  await setEntries(git, ownPart.committed);
  return { withOthers: [], ownPart };
}
