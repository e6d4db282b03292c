import { type ToolContext, ToolError } from '@helve/core';
import { findOthersLines } from '../authors/marks.ts';
import { applyScope, type OwnPart } from '../authors/scope.ts';
import { diffTrees, type TreeChange } from '../git/changes.ts';
import { fromRaw, type RawPath } from '../git/paths.ts';
import {
  type Commit,
  emptyTree,
  openRepository,
  type Repository,
  readCommit,
  readIdentity,
  readOperation,
} from '../git/repository.ts';
import { scanCommit } from '../secrets/scan.ts';
import type { Author, CommitRequest, Finding, GitCommitPreview, Operation } from '../types.ts';
import { type PreviewDiff, readDiff } from './diff.ts';
import { resolveInputPaths } from './resolve-paths.ts';
import { createScratchIndex } from './scratch.ts';
import { type PathSelection, select } from './selection.ts';
import { stage } from './stage.ts';

/** The commit that a call would make. Validation, the preview and the call itself all work from one plan. */
export interface CommitPlan {
  repository: Repository;
  /** The input's `files`, relative to the repository root. */
  names?: ReadonlySet<RawPath>;
  selection: PathSelection;
  /** Set for `scope: "mine"`. */
  ownPart?: OwnPart;
  byOthers: GitCommitPreview['byOthers'];
  /** The hash of the tree to commit. */
  tree: string;
  /** The hash of the commit's first parent, if it has one. */
  parent?: string;
  /** The parent, or the empty tree, that `changes` are compared with. */
  base: string;
  changes: TreeChange[];
  diff: PreviewDiff;
  findings: Finding[];
  author: Author;
  amends?: Commit;
  operation?: Operation;
  /** The newest stash before the commit, used to detect a stash that a hook leaves behind. */
  stash?: Commit;
}

/** Builds the commit's tree in a temporary folder. Throws a ToolError if the commit is not possible. */
export async function planCommit(request: CommitRequest, context: ToolContext): Promise<CommitPlan> {
  const repository = await context.once(openRepository, request);
  const { git, head } = repository;
  const [inProgress, stash] = await Promise.all([
    readOperation(repository),
    readCommit(git, 'refs/stash'),
    readIdentity(git, 'COMMITTER'),
  ]);
  const { operation, incoming } = inProgress ?? {};
  checkRepositoryState(request, repository, operation);
  const amends = request.amend ? head.commit : undefined;
  const picked = operation === 'cherry-pick' ? incoming : undefined;
  const author = request.author ?? (amends ?? picked)?.author ?? (await readIdentity(git, 'AUTHOR'));
  const parent = amends ? amends.parents[0] : head.commit?.hash;
  const base = parent ?? (await emptyTree(git));
  const names = request.files && (await resolveInputPaths(request.files, repository));

  const { isolatedGit, remove } = await createScratchIndex(repository, context);
  try {
    // `git status` may run a clean filter that stores objects, so it also uses the private object store.
    const selection = await select(isolatedGit.with({ env: { GIT_INDEX_FILE: undefined } }), names);
    const wholeTree = await stage(isolatedGit, selection);
    // A merge or cherry-pick can only be committed whole.
    const hasAuthors = context.changes.conversation !== undefined && !isIndivisible(operation);
    const { withOthers = [], ownPart } = hasAuthors
      ? await applyScope(isolatedGit, request, { repository, selection }, context)
      : {};
    const tree = ownPart ? await isolatedGit.text(['write-tree']) : wholeTree;
    const changes = await diffTrees(isolatedGit, base, tree);
    if (!changes.length && !amends && operation !== 'merge') throw nothingToCommit(request);

    const merged = operation === 'merge' ? incoming?.hash : amends?.parents[1];
    const { findings, masks } = await scanCommit(isolatedGit, { ...request, tree, changes, merged, operation });
    const diff = await readDiff(isolatedGit, { base, tree, changes, masks });
    const diffLines = await findOthersLines(isolatedGit, diff.text, withOthers);
    const paths = withOthers.map(({ path }) => fromRaw(path));
    const isUncertain = withOthers.some(({ by }) => by === 'unknown');
    return {
      repository,
      names,
      selection,
      ownPart,
      byOthers: withOthers.length ? { paths, diffLines, ...(isUncertain && { isUncertain }) } : undefined,
      tree,
      parent,
      base,
      changes,
      diff,
      findings,
      author,
      amends,
      operation,
      stash,
    };
  } finally {
    await remove();
  }
}

const isIndivisible = (operation?: Operation): boolean => operation === 'merge' || operation === 'cherry-pick';

function checkRepositoryState(
  { amend, files }: CommitRequest,
  { head }: Repository,
  operation: Operation | undefined,
): void {
  if (amend && !head.commit) throw new ToolError('There is no commit to amend yet. Call again without amend.');
  if (!isIndivisible(operation)) return;
  const lead = `A ${operation} is in progress`;
  if (amend) throw new ToolError(`${lead}, so nothing can be amended. Finish it first: commit without amend.`);
  if (files) {
    throw new ToolError(
      `${lead}, and it cannot be committed in part. Resolve any conflicts, \`git add\` them, then call again without files.`,
    );
  }
}

const nothingToCommit = ({ files }: CommitRequest): ToolError =>
  new ToolError(
    files
      ? 'Nothing to commit: the paths in files have no changes since the last commit.'
      : 'Nothing to commit: nothing is staged. Name the paths to commit in files.',
  );
