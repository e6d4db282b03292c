import { expect, test } from 'bun:test';
import { draw } from '@helve/ui';
import { createElement } from 'react';
import { gitCommitView } from '../src/UI.tsx';
import { approver, numbered, repository, shared, TOKEN } from './support.ts';

const MINE = { files: ['a.txt'], scope: 'mine' };
const set = (line, text, file = 'a.txt') => `sed -i 's/^line ${line}\\./${text}/' ${file}`;

/** The user has changed line 2, and the agent line 15. */
async function mixed(options = {}) {
  const repo = shared(options);
  repo.sh(set(2, 'user'));
  await repo.agent(set(15, 'agent'));
  return repo;
}

test('a file with two authors needs a scope, whether it is named or staged', async () => {
  await using repo = await mixed();
  expect(await repo.refusal({ files: ['.'] })).toMatch(/a\.txt[\s\S]*"mine"[\s\S]*"all"/);
  await repo.agent('git add -A');
  expect(await repo.refusal()).toContain('scope');
  repo.sh(set(8, 'typed after staging'));
  expect(await repo.refusal()).toContain('scope');
  expect(await repo.refusal({ scope: 'mine' })).toContain('needs files');
  await repo.commit({ files: ['a.txt'], scope: 'all' });
  expect(repo.status()).toEqual([]);
});

test('a file with one author, or a staged version with one, needs no scope', async () => {
  await using repo = shared();
  repo.sh(`${set(2, 'user')}; git add a.txt`);
  await repo.agent(`${set(15, 'agent')}; echo agent > new.txt`);
  await repo.commit();
  repo.write('b.txt', 'user\n');
  await repo.commit({ files: ['.'] });
  expect(repo.status()).toEqual([]);
});

test('"mine" keeps the other lines on disk and in the index', async () => {
  await using repo = shared();
  repo.hook('post-commit', 'true');
  repo.sh(`${set(2, 'staged')}; git add a.txt; ${set(8, 'unstaged')}`);
  await repo.agent(set(15, 'agent'));
  const { text } = await repo.commit(MINE);
  expect(repo.versions()).toEqual({
    head: numbered({ 15: 'agent' }),
    index: numbered({ 2: 'staged', 15: 'agent' }),
    disk: numbered({ 2: 'staged', 8: 'unstaged', 15: 'agent' }),
  });
  expect(text).toContain('stay uncommitted in:\n  a.txt');

  // The index now becomes what is on disk, which git has never stored.
  repo.git('add', 'a.txt');
  await repo.agent(set(18, 'more'));
  await repo.commit(MINE);
  expect([repo.versions().index, repo.status()]).toEqual([repo.read('a.txt'), ['M  a.txt']]);
});

test('"mine" follows earlier commits, an amend and a stash', async () => {
  await using repo = await mixed();
  await repo.commit(MINE);
  await repo.agent("sed -i 's/agent/again/' a.txt");
  await repo.commit({ ...MINE, amend: true });
  expect(repo.versions().head).toBe(numbered({ 15: 'again' }));
  await repo.agent("sed -i 's/again/line 15./' a.txt");
  await repo.commit(MINE);
  expect(repo.versions().head).toBe(numbered());

  repo.sh(`git commit -qam 'By the user'; ${set(5, 'later')}`);
  for (const command of [set(10, 'last'), 'git stash -q', 'git stash pop -q']) await repo.agent(command);
  await repo.commit(MINE);
  expect(repo.versions().head).toBe(numbered({ 2: 'user', 10: 'last' }));
  expect(await repo.refusal(MINE)).toContain('this conversation made none');
});

test('"mine" on a folder takes only its own new, deleted, renamed and binary files, links and modes', async () => {
  const names = ['gone', 'moved', 'run', 'user-gone', 'user-run'];
  await using repo = shared({ files: Object.fromEntries(names.map((name) => [`d/${name}`, `${name}\n`])) });
  await repo.agent(`cd d; rm gone; git mv moved renamed; chmod +x run; seq 9 > new; printf '\\0a' > bin; ln -s run link
    echo agent >> user-run; cd ..`);
  repo.sh('cd d; rm user-gone; echo user > user-new; chmod +x user-run; echo user >> run; echo user >> new');
  await repo.commit({ files: ['d'], scope: 'mine' });
  expect(repo.git('show', '--format=', '--summary', '--numstat').split('\n')).toEqual([
    '-\t-\td/bin',
    '0\t1\td/gone',
    '1\t0\td/link',
    '9\t0\td/new',
    '0\t0\td/{moved => renamed}',
    '0\t0\td/run',
    '1\t0\td/user-run',
    ' create mode 100644 d/bin',
    ' delete mode 100644 d/gone',
    ' create mode 120000 d/link',
    ' create mode 100644 d/new',
    ' rename d/{moved => renamed} (100%)',
    ' mode change 100644 => 100755 d/run',
  ]);
  expect(repo.status()).toEqual([' M d/new', ' M d/run', ' D d/user-gone', ' M d/user-run', '?? d/user-new']);
});

test.each([
  [
    'one line',
    set(2, 'user'),
    "sed -i 's/user/user and agent/' a.txt",
    'a.txt: both changed line 2\n    2: user and agent',
  ],
  ["the user's new file", 'seq 9 > new', "sed -i 's/5/agent/' new", 'new: both changed'],
  ['a binary file', "printf '\\0a' > b.txt", "printf 'b' >> b.txt", 'b.txt: both changed it'],
  ['a file that was split', set(2, 'user'), 'split -l 5 a.txt; rm a.txt', 'cannot be separated'],
  ['a secret', `echo ${TOKEN} > b.txt`, "sed -i 's/$/ agent/' b.txt", '1: [secret hidden]'],
])('changes by both to %s are refused, with the place', async (_, byUser, byAgent, expected) => {
  await using repo = shared();
  repo.sh(byUser);
  await repo.agent(byAgent);
  expect(await repo.refusal({ files: ['.'], scope: 'mine' })).toContain(expected);
  expect(await repo.refusal({ files: ['.'] })).toContain('scope');
});

test("a staged change to the agent's line is not overwritten", async () => {
  await using repo = shared();
  repo.sh(`${set(15, 'staged')}; git add a.txt; git show HEAD:a.txt > a.txt`);
  await repo.agent(set(15, 'agent'));
  expect(await repo.refusal(MINE)).toContain('has staged a change');
});

test('a change that two overlapping commands saw is not taken unasked', async () => {
  await using repo = shared();
  await using other = repo.conversation('other');
  const waitFor = (name) => `until test -e .git/${name}; do sleep 0.02; done`;
  await Promise.all([
    repo.agent(`touch .git/one; ${waitFor('done')}`),
    other.agent(`${waitFor('one')}; ${set(2, 'other')}; touch .git/done`),
  ]);
  expect(await repo.refusal(MINE)).toMatch(/not certain|made none/);
});

test.each([
  ['text=auto', '* text=auto', '', "sed -i 's/$/\\r/' a.txt"],
  ['core.autocrlf', '', 'git config core.autocrlf true', 'rm a.txt; git checkout -q a.txt'],
  [
    'a filter',
    'a.txt filter=x',
    'git config filter.x.clean \'tr _ " "\'; git config filter.x.smudge \'tr " " _\'',
    'rm a.txt; git checkout -q a.txt',
  ],
])('"mine" commits what git would store with %s', async (_, attributes, config, checkout) => {
  await using repo = shared();
  repo.write('.git/info/attributes', attributes);
  repo.sh(
    `${config}\n${checkout}; sed -i 's/^line.2\\./staged/' a.txt; git add a.txt; sed -i 's/^line.8\\./user/' a.txt`,
  );
  await repo.agent("sed -i 's/^line.15/& new/' a.txt");
  const disk = repo.read('a.txt');
  expect(disk).toMatch(/[\r_]/);
  await repo.commit(MINE);
  const agent = { 15: 'line 15 new.' };
  expect(repo.versions()).toEqual({ head: numbered(agent), index: numbered({ 2: 'staged', ...agent }), disk });
});

test("hooks and the secret scan see only the agent's lines", async () => {
  await using repo = await mixed();
  repo.sh(set(8, TOKEN));
  repo.hook('pre-commit', '! git show :a.txt | grep -q "user\\|agent"');
  await repo.refusal(MINE);
  repo.hook('pre-commit', '! git show :a.txt | grep -q user');
  await repo.commit(MINE);
  await repo.agent(set(18, `x ${TOKEN}`));
  expect(await repo.refusal(MINE)).toContain('a.txt:18');
});

test('a hook that stages the whole file is reported, and one that formats the staged lines is not', async () => {
  await using repo = await mixed();
  const formatted = '$(git show :a.txt | sed s/agent/AGENT/ | git hash-object -w --stdin)';
  repo.hook('pre-commit', `git update-index --cacheinfo 100644,${formatted},a.txt; sed -i s/agent/AGENT/ a.txt`);
  expect((await repo.commit(MINE)).text).not.toContain('whole');
  expect([repo.versions().head, repo.status()]).toEqual([numbered({ 15: 'AGENT' }), [' M a.txt']]);

  await repo.agent(set(10, 'more'));
  repo.hook('pre-commit', 'git add a.txt');
  expect((await repo.commit(MINE)).text).toContain("includes someone else's changes. Tell the user:\n  a.txt");
  expect(repo.status()).toEqual([]);
});

test('the approval says above the diff which lines the agent did not write, and marks them', async () => {
  await using repo = await mixed({ permissions: { allow: ['Bash'] } });
  repo.sh("sed -i '/line 8/d' a.txt; echo user > 'say \"hi\"'");
  const user = approver(() => false);
  await repo.refusal({ files: ['.'], scope: 'all' }, user);
  await repo.refusal({ files: ['.'], scope: 'mine' }, user);
  const [all, mine] = user.requests.map(({ preview }) => preview);
  expect(all.text).toMatch(/did not make, in a\.txt, say "hi"\.\n\ndiff/);
  expect(all.text.match(/^.*(?= {2}\[not by)/gm)).toEqual(['-line 2.', '+user', '-line 8.', '+user']);
  const rows = draw(createElement(gitCommitView.Preview, { data: all.data, input: {} }), 80).map(Bun.stripANSI);
  expect(rows.filter((row) => /^ *\d+!/.test(row))).toEqual([' 2!- line 2.', ' 2!+ user', ' 8!- line 8.', ' 1!+ user']);
  expect(mine.text).not.toMatch(/user\b|did not make/);
});

test('without a conversation, "all" commits the file and "mine" says why it cannot', async () => {
  await using repo = repository();
  repo.write('a.txt', 'changed\n');
  expect(await repo.refusal(MINE)).toContain('needs a conversation');
  await repo.commit({ files: ['a.txt'], scope: 'all' });
});

test("one conversation's failed commit does not question another's amend", async () => {
  await using repo = shared();
  await repo.refusal();
  expect(await repo.refusal({ amend: true })).toContain('amendAfterFailure');
  repo.checkpoints.beginTurn({ label: 'Reword', conversation: 'next' });
  await repo.commit({ amend: true });
});

test.skipIf(!Bun.which('git-lfs'))('"mine" stores its version of an LFS file, from inside the sandbox', async () => {
  await using repo = shared({ sandbox: { mode: 'auto' } });
  repo.sh('git lfs install --local; git lfs track a.txt; git add --renormalize .; git add -A; git commit -qm LFS');
  repo.sh(set(2, 'user'));
  await repo.agent(set(15, 'agent'));
  expect(await repo.refusal({ files: ['a.txt'] })).toContain('scope');
  await repo.commit(MINE);
  expect(repo.versions().head).toStartWith('version ');
  expect(repo.git('cat-file', '--filters', 'HEAD:a.txt')).toBe(numbered({ 15: 'agent' }).trimEnd());
});

test.each([
  ['git mv', ['git mv a.txt c.txt', set(15, 'agent', 'c.txt')], ['.']],
  ['a move, with only the new path named', [set(15, 'agent'), 'mv a.txt c.txt'], ['c.txt']],
  ['a move and an edit in one command', [`git mv a.txt c.txt; ${set(15, 'agent', 'c.txt')}`], ['.']],
  ['two moves', ['mv a.txt x', set(15, 'agent', 'x'), 'mv x c.txt'], ['.']],
  ['a copy', ['cp a.txt c.txt', set(15, 'agent', 'c.txt')], ['c.txt']],
])("the user's lines stay theirs after %s", async (_, commands, files) => {
  await using repo = shared();
  repo.sh(set(2, 'user'));
  for (const command of commands) await repo.agent(command);
  expect(await repo.refusal({ files })).toContain('scope');
  await repo.commit({ files, scope: 'mine' });
  expect(`${repo.git('show', 'HEAD:c.txt')}\n`).toBe(numbered({ 15: 'agent' }));
  expect(repo.read('c.txt')).toBe(numbered({ 2: 'user', 15: 'agent' }));
  expect(repo.status()).toContain(' M c.txt');

  await repo.agent(set(18, 'more', 'c.txt'));
  await repo.commit({ files, scope: 'mine' });
  expect(`${repo.git('show', 'HEAD:c.txt')}\n`).toBe(numbered({ 15: 'agent', 18: 'more' }));
});

test.each([
  ['a file that was moved away and back', set(2, 'user'), ['mv a.txt a.bak', 'mv a.bak a.txt']],
  ["the user's new file, moved", 'seq 9 > draft', ['mv draft notes']],
  ["the user's stash, applied", `${set(2, 'user')}; git stash -q`, ['git stash apply']],
])('"mine" does not take %s', async (_, byUser, commands) => {
  await using repo = shared();
  repo.sh(byUser);
  for (const command of commands) await repo.agent(command);
  expect(await repo.refusal({ files: ['.'], scope: 'mine' })).toContain('made none of the changes');
});

test('a copy of a committed file, and a new file that was moved, are wholly its own', async () => {
  await using repo = shared();
  await repo.agent('cp a.txt copy; seq 9 > new');
  await repo.agent(`mv new moved; ${set(15, 'agent', 'copy')}`);
  await repo.commit({ files: ['.'], scope: 'mine' });
  expect(repo.status()).toEqual([]);
});

test("the user's lines stay theirs through a temporary commit and a visit to another branch", async () => {
  await using repo = shared();
  repo.sh(`git branch other; ${set(2, 'user')}; ln -s a.txt link`);
  await repo.agent(set(15, 'agent'));
  await repo.agent('git add -A; git commit -qm wip; git checkout -q other');
  await repo.agent('git checkout -q -; git reset -q HEAD~1');
  await repo.commit({ files: ['.'], scope: 'mine' });
  expect([repo.versions().head, repo.status()]).toEqual([numbered({ 15: 'agent' }), [' M a.txt', '?? link']]);

  await repo.agent("sed -i 's/agent/line 15./' a.txt");
  await repo.commit(MINE);
  expect(repo.versions().head).toBe(numbered());
});

test('the approval warns about a changed file that is too large to record', async () => {
  await using repo = shared({ permissions: { allow: ['Bash'] }, limits: { fileBytes: 50 } });
  repo.sh(set(2, 'user'));
  await repo.agent(set(15, 'agent'));
  const user = approver(() => false);
  await repo.refusal({ files: ['a.txt'] }, user);
  expect(user.requests[0].preview.text).toContain('It may include changes that the agent did not make, in a.txt');
});
