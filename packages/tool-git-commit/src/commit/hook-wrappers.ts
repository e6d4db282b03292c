// Git runs the post-commit hook after the commit exists, but before this tool can update the user's index. If Helve
// were killed during that hook, the index would keep the old content, and the user's next commit would revert ours.
// So git is given wrappers for the repository's hooks, and those that run after the commit update the index first.

import path from 'node:path';
import type { ToolContext } from '@helve/core';
import { encodeRecords } from '../git/git.ts';
import { indexInfoOf } from '../git/index-file.ts';
import type { CommitPlan } from '../plan/plan.ts';
import { plannedEntries } from '../plan/planned-entries.ts';
import { hasSucceeded, shellQuote } from '../utils.ts';

const LATE_HOOKS = ['post-commit', 'post-rewrite'];
/** The other hooks that `git commit` runs. */
const EARLY_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'reference-transaction', 'post-index-change'];

/**
 * Writes the wrappers into `folder`, and returns the value for `core.hooksPath`. Returns undefined if they are not
 * needed or cannot run. `gitConfig` is the GIT_CONFIG_PARAMETERS that the real hooks get.
 */
export async function wrapHooks(
  plan: CommitPlan,
  { folder, gitConfig }: { folder: string; gitConfig: string },
  context: ToolContext,
): Promise<string | undefined> {
  const { git, root } = plan.repository;
  const lookUp = git.with({ config: { 'core.hooksPath': undefined } });
  const hooks = path.resolve(root, await lookUp.text(['rev-parse', '--git-path', 'hooks']));
  const exist = await Promise.all(LATE_HOOKS.map((name) => git.fileExists(`${hooks}/${name}`)));
  if (!exist.includes(true)) return undefined;

  const updateIndex = await indexUpdateScript(plan, `${folder}/entries`, context);
  const wrappers = [...LATE_HOOKS, ...EARLY_HOOKS].map((name) => ({ name, file: `${folder}/${name}` }));
  for (const { name, file } of wrappers) {
    const hook = shellQuote(`${hooks}/${name}`);
    const lines = [
      '#!/bin/sh',
      `test -x ${hook} || exit 0`,
      ...(LATE_HOOKS.includes(name) ? [updateIndex] : []),
      `GIT_CONFIG_PARAMETERS=${shellQuote(gitConfig)}`,
      `exec ${hook} "$@"`,
    ];
    await context.files.write(file, `${lines.join('\n')}\n`);
  }
  // Git skips a hook that it cannot execute, as on a noexec mount, so one wrapper is tested.
  const succeeds = (argv: string[]): Promise<boolean> =>
    context.processes.capture(argv).then(hasSucceeded, () => false);
  const files = wrappers.map(({ file }) => file);
  const canRun =
    (await succeeds(['chmod', '700', ...files])) && (await succeeds(['test', '-x', `${folder}/pre-commit`]));
  return canRun ? folder : undefined;
}

/** Sets the requested paths, and then merges in what earlier hooks changed. `updateUserIndex` reports any failure. */
async function indexUpdateScript(plan: CommitPlan, entriesFile: string, context: ToolContext): Promise<string> {
  const { repository, tree, parent = '' } = plan;
  const { git, gitDir } = repository;
  const entries = (await plannedEntries(git, plan)).map(indexInfoOf);
  await context.files.write(entriesFile, encodeRecords(entries));
  return `(
  export GIT_INDEX_FILE=${shellQuote(`${gitDir}/index`)} GIT_CONFIG_PARAMETERS="'core.hooksPath=/dev/null'"
  test "$(git rev-parse -q --verify HEAD^)" = ${shellQuote(parent)} || exit
  git update-index -z --index-info < ${shellQuote(entriesFile)}
  test "$(git rev-parse 'HEAD^{tree}')" = ${tree} || git read-tree -m -i ${tree} HEAD
) < /dev/null > /dev/null 2>&1`;
}
