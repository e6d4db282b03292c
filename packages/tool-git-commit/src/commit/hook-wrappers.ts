// Git runs the post-commit hook after the commit exists, but before this tool can update the user's index. If Helve
// were killed during that hook, the index would keep the old content, and the user's next commit would revert ours.
// So git is given wrappers for the repository's hooks, and those that run after the commit update the index first.
import path from 'node:path';
import type { ToolContext } from '@helve/core';
import type { CommitPlan } from '../plan/plan.ts';
import { plannedEntries } from '../plan/planned-entries.ts';

const LATE_HOOKS = ['post-commit', 'post-rewrite'];
/** The other hooks that `git commit` runs. */
const EARLY_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'reference-transaction', 'post-index-change'];

const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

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
  const exist = (names: string[]): Promise<boolean[]> =>
    Promise.all(names.map((name) => git.fileExists(`${hooks}/${name}`)));
  if (!(await exist(LATE_HOOKS)).includes(true)) return undefined;

  const updateIndex = await indexUpdateScript(plan, `${folder}/entries`, context);
  const wrappers = [...LATE_HOOKS, ...EARLY_HOOKS].map((name) => ({ name, file: `${folder}/${name}` }));
  for (const { name, file } of wrappers) {
    const hook = quote(`${hooks}/${name}`);
    const lines = [
      '#!/bin/sh',
      `test -x ${hook} || exit 0`,
      ...(LATE_HOOKS.includes(name) ? [updateIndex] : []),
      `GIT_CONFIG_PARAMETERS=${quote(gitConfig)}`,
      `exec ${hook} "$@"`,
    ];
    await context.files.write(file, `${lines.join('\n')}\n`);
  }
  // Git skips a hook that it cannot execute, as on a noexec mount, so one wrapper is tested.
  const succeeds = (argv: string[]): Promise<boolean> =>
    context.processes.capture(argv).then(
      ({ ending }) => ending.kind === 'exit' && ending.code === 0,
      () => false,
    );
  const files = wrappers.map(({ file }) => file);
  const canRun =
    (await succeeds(['chmod', '700', ...files])) && (await succeeds(['test', '-x', `${folder}/pre-commit`]));
  return canRun ? folder : undefined;
}

/** Sets the requested paths, and then merges in what earlier hooks changed. `updateUserIndex` reports any failure. */
async function indexUpdateScript(plan: CommitPlan, entriesFile: string, context: ToolContext): Promise<string> {
  const { repository, tree, amends } = plan;
  const { git, gitDir, head } = repository;
  const entries = (await plannedEntries(git, plan)).map(({ path, mode, id }) => `${mode} ${id}\t${path}\0`);
  await context.files.write(entriesFile, Buffer.from(entries.join(''), 'latin1'));
  const parent = (amends ? amends.parents[0] : head.commit?.hash) ?? '';
  return `(
  export GIT_INDEX_FILE=${quote(`${gitDir}/index`)} GIT_CONFIG_PARAMETERS="'core.hooksPath=/dev/null'"
  test "$(git rev-parse -q --verify HEAD^)" = ${quote(parent)} || exit
  git update-index -z --index-info < ${quote(entriesFile)}
  test "$(git rev-parse 'HEAD^{tree}')" = ${tree} || git read-tree -m -i ${tree} HEAD
) < /dev/null > /dev/null 2>&1`;
}
