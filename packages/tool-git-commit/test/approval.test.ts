import { expect, setDefaultTimeout, test } from 'bun:test';
import { createWorkspace } from '@helve/testkit';
import { approver, MESSAGE, repository } from './support.ts';

setDefaultTimeout(60_000);

test('the preview shows the real commit, regardless of the diff configuration', async () => {
  await using repo = repository({ permissions: {}, env: { GIT_DIFF_OPTS: '-u0', GIT_EXTERNAL_DIFF: 'false' } });
  const config = ['color.ui always', 'diff.noprefix true', 'diff.external false', 'diff.x.textconv false'];
  for (const line of [...config, 'status.showUntrackedFiles no', 'log.showSignature true'])
    repo.sh(`git config ${line}`);
  repo.sh(
    "echo '* diff=x' > .git/info/attributes; echo more >> a.txt; echo new > é.txt; echo x > b.txt; git add b.txt",
  );
  const user = approver();
  await repo.commit({ files: ['a.txt', 'é.txt'] }, user);
  const { data, text, warnings } = user.requests[0].preview;
  expect(data).toMatchObject({ message: MESSAGE, branch: 'work', author: { name: 'Test' }, isDiffComplete: true });
  expect(data.diff).toContain('--- a/a.txt\n+++ b/a.txt\n@@ -1 +1,2 @@\n a\n+more\n');
  expect(data.diff).toContain('+++ b/é.txt');
  expect(text).toStartWith('Commit 2 files to work, as Test <test@example.com>');
  expect(text).not.toContain('b.txt');
  expect(warnings).toEqual([]);
});

test('the preview of an amend shows the whole commit, keeps the author and lists the warnings', async () => {
  await using repo = repository();
  repo.sh("git commit -q --amend --no-edit --author='First <first@example.com>'; git branch -m main; echo c > c.txt");
  const replaced = repo.git('rev-parse', '--short', 'HEAD');
  const user = approver();
  const { text } = await repo.commit({ amend: true, noVerify: true, files: ['c.txt'] }, user);
  const { data, warnings } = user.requests[0].preview;
  expect(data.files.map(({ path }) => path)).toEqual(['a.txt', 'b.txt', 'c.txt']);
  expect(data.author.name).toBe('First');
  expect(warnings.join('\n')).toMatch(new RegExp(`${replaced} "Add the first files".*\n.*branch main.*\n.*hooks`));
  expect(text).toStartWith(`Amended ${replaced} into`);
  expect(repo.git('log', '--format=%an %s')).toBe(`First ${MESSAGE}`);
});

test('a huge or binary file is listed, and left out of the diff', async () => {
  await using repo = repository({ permissions: {} });
  repo.write('huge.txt', 'a line of ordinary text\n'.repeat(200_000));
  repo.write('image.bin', new Uint8Array([0, 1, 2]));
  const user = approver();
  await repo.commit({ files: ['.'] }, user);
  const { files, diff, isDiffComplete } = user.requests[0].preview.data;
  expect(files.map(({ lines }) => lines?.added)).toEqual([200_000, undefined]);
  expect([diff.length < 500, isDiffComplete]).toEqual([true, false]);
});

const CHANGES = {
  content: 'echo other > a.txt',
  HEAD: "git commit -q --allow-empty -m 'Theirs'",
  branch: 'git switch -qc other',
};

test.each(Object.entries(CHANGES))('stops if the %s changes while the user decides', async (_, command) => {
  await using repo = repository({ permissions: {} });
  repo.write('a.txt', 'approved\n');
  const { text } = await repo.run({ files: ['a.txt'] }, { approve: () => repo.sh(command) === '' });
  expect(text).toContain('changed while they were deciding');
  expect(repo.git('log', '--all', '--format=%s')).not.toContain(MESSAGE);
});

test.each(Object.entries(CHANGES))('stops if the %s changes as the call starts', async (_, command) => {
  await using repo = repository();
  repo.write('a.txt', 'approved\n');
  const { text } = await repo.run({ files: ['a.txt'] }, { onStart: () => repo.sh(command) });
  expect(text).toContain('changed after this commit was checked');
  expect(repo.git('log', '--all', '--format=%s')).not.toContain(MESSAGE);
});

test('once staged, the approved content is committed even if the file changes', async () => {
  await using repo = repository();
  repo.write('a.txt', 'approved\n');
  const onProgress = ({ message }) => message === 'Checking' && repo.write('a.txt', 'too late\n');
  await repo.commit({ files: ['a.txt'] }, { onProgress });
  expect(repo.git('show', 'HEAD:a.txt')).toBe('approved');
  expect(repo.status()).toEqual([' M a.txt']);
});

test('a commit is undone if another commit became its parent at the last moment', async () => {
  using shims = createWorkspace();
  const git = shims.sh('command -v git');
  const slipIn = `${git} update-ref HEAD $(echo Theirs | ${git} commit-tree -p HEAD HEAD^{tree})`;
  shims.write('git', `#!/bin/sh\n[ "$1" = commit ] && ${slipIn}\nexec ${git} "$@"\n`, 0o755);
  const env = { PATH: `${shims.dir}:${process.env.PATH}` };
  await using repo = repository({ env });
  repo.write('a.txt', 'new\n');
  expect((await repo.run({ files: ['a.txt'] })).text).toContain('HEAD changed');
  expect(repo.git('log', '--format=%s')).toBe('Theirs\nAdd the first files');
});

test.each([
  ['branch:main', 'git branch -m main', {}],
  ['branch:release/1.2', 'git branch -m release/1.2', {}],
  ['noVerify', 'true', { noVerify: true }],
  ['amendPushed', 'git update-ref refs/remotes/origin/work HEAD', { amend: true }],
])('a plain rule does not cover %s, and the denial names the rule that does', async (grant, setup, input) => {
  const settings = { protectedBranches: ['main', 'release/*'] };
  await using plain = repository({ settings });
  await using granted = repository({ settings, permissions: { allow: ['GitCommit', `GitCommit(${grant})`] } });
  for (const repo of [plain, granted]) repo.sh(`echo x > a.txt; git add a.txt; ${setup}`);
  expect(await plain.refusal(input)).toContain(`GitCommit(${grant})`);
  await granted.commit(input);
});

test('a deny rule for `git commit` stops it', async () => {
  await using repo = repository({ permissions: { allow: ['GitCommit'], deny: ['Bash(git commit *)'] } });
  expect(await repo.refusal({ amend: true })).toContain('Bash(git commit *)');
});

test('deny rules for other git commands do not stop it', async () => {
  const commands = ['add', 'reset', 'stash', 'config', 'branch', 'checkout', 'rm'].map((name) => `git ${name}`);
  const deny = [...commands, 'rm', 'cp'].map((command) => `Bash(${command} *)`);
  await using repo = repository({ permissions: { allow: ['GitCommit'], deny } });
  repo.sh('echo x > a.txt; rm b.txt');
  await repo.commit({ files: ['.'] });
});
