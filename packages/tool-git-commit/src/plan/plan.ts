import { type ToolContext, ToolError } from '@helve/core';
import { type Change, diffTrees } from '../git/changes.ts';
import type { RawPath } from '../git/paths.ts';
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
import type { Author, Finding, Operation, Request } from '../types.ts';
import { type Diff, readDiff } from './diff.ts';
import { resolveNames } from './names.ts';
import { createScratch } from './scratch.ts';
import { type Selection, select } from './selection.ts';
import { stage } from './stage.ts';

/** The commit that a call would make. Validation, the preview and the call itself all work from one plan. */
export interface Plan {
  repository: Repository;
  /** The input's `files`, from the repository's root. */
  names?: ReadonlySet<RawPath>;
  selection: Selection;
  /** The hash of the tree to commit. */
  tree: string;
  /** The commit, or the empty tree, that `changes` count from. */
  base: string;
  changes: Change[];
  diff: Diff;
  findings: Finding[];
  author: Author;
  amends?: Commit;
  operation?: Operation;
  /** The newest stash, by which one that a hook leaves behind is noticed. */
  stash?: Commit;
}

/** Rehearses the commit in a scratch folder. Throws a ToolError if there can be no such commit. */
export async function planCommit(request: Request, context: ToolContext): Promise<Plan> {
  const repository = await context.once(openRepository, request);
  const { git, head } = repository;
  const [underway, stash] = await Promise.all([
    readOperation(repository),
    readCommit(git, 'refs/stash'),
    readIdentity(git, 'COMMITTER'),
  ]);
  const { operation, incoming } = underway ?? {};
  checkCircumstances(request, repository, operation);
  const amends = request.amend ? head.commit : undefined;
  const picked = operation === 'cherry-pick' ? incoming : undefined;
  const author = request.author ?? (amends ?? picked)?.author ?? (await readIdentity(git, 'AUTHOR'));
  const base = (amends ? amends.parents[0] : head.commit?.hash) ?? (await emptyTree(git));
  const names = request.files && (await resolveNames(request.files, repository));

  const { rehearsal, remove } = await createScratch(repository, context);
  try {
    // `git status` may run a clean filter, so it too gets the private store.
    const selection = await select(rehearsal.with({ env: { GIT_INDEX_FILE: undefined } }), names);
    const tree = await stage(rehearsal, selection);
    const changes = await diffTrees(rehearsal, base, tree);
    if (!changes.length && !amends && operation !== 'merge') throw nothingToCommit(request);

    const merged = operation === 'merge' ? incoming?.hash : amends?.parents[1];
    const { findings, masks } = await scanCommit(rehearsal, { ...request, tree, changes, merged, operation });
    const diff = await readDiff(rehearsal, { base, tree, changes, masks });
    return {
      repository,
      names,
      selection,
      tree,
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

function checkCircumstances({ amend, files }: Request, { head }: Repository, operation: Operation | undefined): void {
  if (amend && !head.commit) throw new ToolError('There is no commit to amend yet. Call again without amend.');
  if (operation !== 'merge' && operation !== 'cherry-pick') return;
  const lead = `A ${operation} is in progress`;
  if (amend) throw new ToolError(`${lead}, so nothing can be amended. Finish it first: commit without amend.`);
  if (files) {
    throw new ToolError(
      `${lead}, and its commit must hold all of it. Resolve any conflicts, \`git add\` them, then call again without files.`,
    );
  }
}

const nothingToCommit = ({ files }: Request): ToolError =>
  new ToolError(
    files
      ? 'Nothing to commit: the paths in files have no changes since the last commit.'
      : 'Nothing to commit: nothing is staged. Name the paths to commit in files.',
  );
