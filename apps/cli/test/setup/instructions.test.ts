import { expect, setDefaultTimeout, test } from 'bun:test';
import fs from 'node:fs';
import { createSetup } from '../support/setup.ts';

setDefaultTimeout(60_000);

const marks = (text) => text.match(/MARK-\w+/g)?.map((mark) => mark.slice(5)) ?? [];
const read = (file_path) => ['Read', { file_path }];

test("loads the user's files and then the project's, each once, without comments", async () => {
  await using t = await createSetup({
    '../home/.claude/CLAUDE.md': 'MARK-user',
    '../home/.config/helve/AGENTS.md': 'MARK-helve @style.md',
    '../home/.config/helve/style.md': 'MARK-style',
    'CLAUDE.md': '\uFEFFMARK-claude, see @AGENTS.md.\r\n<!-- MARK-hidden\r\n-->\r\n```\r\n<!-- MARK-code -->\r\n```',
    'AGENTS.md': 'MARK-agents',
    '.claude/claude.md': 'MARK-tucked',
    '.claude/rules/deep/all.md': '---\ndescription: MARK-field\n---\nMARK-rule',
    '.helve/rules/broken.md': '---\npaths: src\nMARK-broken',
    'CLAUDE.local.md': 'MARK-local',
  });
  await t.send('Go.');
  expect(marks(t.system())).toEqual(['user', 'helve', 'style', 'claude', 'code', 'agents', 'tucked', 'rule', 'local']);
  expect(t.notices()).toMatch(/^\S+broken.md is not used: its front matter has no closing --- line.$/);
});

test('follows imports for four hops, outside code', async () => {
  await using t = await createSetup({
    'CLAUDE.md': '@docs/1.md `@no.md` me@no.md @types/node @gone.md @with\\ space.md\n~~~\n@no.md\n~~~',
    'no.md': 'MARK-no',
    'with space.md': 'MARK-space',
    ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`docs/${n}.md`, `MARK-${n} @${n + 1}.md @../CLAUDE.md`])),
  });
  await t.send('Go.');
  expect(marks(t.system())).toEqual(['1', 'space', '2', '3', '4']);
  expect(t.notices().split('\n')).toEqual([
    expect.stringMatching(/@gone.md .* does not exist/),
    expect.stringMatching(/@5.md .* more than 4 imports deep/),
  ]);
});

test('an import or a link brings in no secret, denied file or file outside the project', async () => {
  const files = {
    'CLAUDE.md': '@.env @private/a.md @../home/a.md @link.md @.git/config',
    '../home/.claude/CLAUDE.md': '@../a.md @../.aws/notes.md',
    '../home/a.md': 'MARK-personal',
    '../home/.aws/notes.md': 'MARK-aws',
    '.env': 'MARK-env',
    '.git/config': '# MARK-git',
    'private/a.md': 'MARK-denied',
  };
  await using t = await createSetup(files, { permissions: { deny: ['Read(private/**)'], allow: ['Read(.env)'] } });
  fs.symlinkSync('.env', `${t.workspace.dir}/link.md`);
  fs.symlinkSync('private/a.md', `${t.workspace.dir}/AGENTS.md`);
  await t.send('Go.');
  expect(marks(t.system())).toEqual(['personal']);
  expect(t.notices().match(/is not used/g)).toHaveLength(7);
  expect(t.notices()).toMatch(/@..\/home\/a.md .* outside the project/);
});

test("a subfolder's file and a rule with paths arrive once, on a read or a write, and again after a compaction", async () => {
  const files = {
    'billing/AGENTS.md': 'MARK-billing',
    'billing/deep/a.js': 'a',
    'billing/deep/agents.md': 'MARK-page',
    'node_modules/x/CLAUDE.md': 'MARK-dependency',
    'node_modules/x/a.js': 'a',
    '.claude/rules/ts.md': '---\npaths: **/*.{ts,tsx}, lib\n---\nMARK-ts',
  };
  await using t = await createSetup(files, { permissions: { allow: ['Edit'] } });
  await t.send('Go.', read('node_modules/x/a.js'), read('billing/deep/a.js'), read('billing/deep/a.js'));
  expect([marks(t.system()), marks(t.messages())]).toEqual([[], ['billing']]);
  await t.resume();
  await t.send('More.', ['Write', { file_path: 'billing/b.tsx', content: 'b' }]);
  expect(marks(t.messages())).toEqual(['billing', 'ts']);
  // This request is long enough to be all of the latest work that the compaction keeps.
  await t.send('Again. '.repeat(500));
  await Array.fromAsync(t.agent.compact(''));
  await t.send('Last.', read('billing/deep/a.js'));
  expect(marks(t.messages())).toEqual(['billing']);
});

test('changed, new and removed files reach a resumed conversation once, and the prefix stays', async () => {
  await using t = await createSetup({
    'AGENTS.md': 'MARK-old',
    'CLAUDE.local.md': 'x',
    'a/CLAUDE.md': 'y',
    'a/b': 'b',
  });
  await t.send('Go.', read('a/b'));
  const system = t.system();
  t.workspace.write('AGENTS.md', 'MARK-new');
  t.workspace.write('a/CLAUDE.md', 'MARK-nested');
  t.workspace.write('.helve/rules/r.md', 'MARK-added');
  fs.rmSync(`${t.workspace.dir}/CLAUDE.local.md`);
  await t.resume();
  await t.send('More.');
  await t.resume();
  await t.send('Again.');
  expect([t.system(), marks(t.messages())]).toEqual([system, ['new', 'added', 'nested']]);
  expect(t.messages().match(/CLAUDE.local.md no longer apply/g)).toHaveLength(1);
});

test('names the files that exceed the limits', async () => {
  const rules = [...'abcdef'].map((name) => [`.claude/rules/${name}.md`, name.repeat(41_000)]);
  await using t = await createSetup(Object.fromEntries(rules));
  await t.send('Go.');
  expect(t.notices()).toMatch(/first 40000 characters of \S+a.md.*these are not used: \S+f.md\.$/s);
  expect(t.system()).not.toContain('ffff');
});

test("a first prompt that attaches a file keeps its title, and gets the folder's instructions once", async () => {
  await using t = await createSetup({ 'sub/AGENTS.md': 'SUB RULE', 'sub/a.txt': 'a' });
  await t.send('Explain @sub/a.txt');
  expect(t.messages()).toContain('SUB RULE');
  await t.send('Again.', ['Read', { file_path: 'sub/a.txt' }]);
  expect([t.agent.conversations()[0].title, t.messages().match(/SUB RULE/g)]).toEqual([
    'Explain @sub/a.txt',
    ['SUB RULE'],
  ]);
});
