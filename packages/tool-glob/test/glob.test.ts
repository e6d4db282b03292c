import { expect, test } from 'bun:test';
import { createHarness, describeConformance } from '@helve/testkit';
import { globTool } from '../src/main.ts';

const empty = (...names) => Object.fromEntries(names.map((name) => [name, '']));
const open = (files, options = {}) => createHarness({ tools: [globTool], permissions: {}, files, ...options });
const list = async (harness, pattern, path?) => (await harness.run('Glob', { pattern, path })).data.paths;

describeConformance(globTool, { test, files: empty('a.ts'), input: { pattern: '*.ts' } });

const TREE = [
  '-dash.ts',
  '.github/ci.yml',
  'a.ts',
  'app/(shop)/[id]/page.tsx',
  'my, notes.md',
  'src/b.d.ts',
  'src/x/c.ts',
];

test.each([
  ['*', TREE],
  ['*.ts', ['-dash.ts', 'a.ts', 'src/b.d.ts', 'src/x/c.ts']],
  ['./*.ts', ['-dash.ts', 'a.ts']],
  ['src/*.ts', ['src/b.d.ts']],
  ['src/**/*.ts', ['src/b.d.ts', 'src/x/c.ts']],
  ['src/', ['src/b.d.ts', 'src/x/c.ts']],
  ['**/*.{yml,md}', ['.github/ci.yml', 'my, notes.md']],
  ['{a,src/x/c}.ts', ['a.ts', 'src/x/c.ts']],
  ['*.yml,*.md', ['.github/ci.yml', 'my, notes.md']],
  ['*.ts !*.d.ts', ['-dash.ts', 'a.ts', 'src/x/c.ts']],
  ['-dash.ts', ['-dash.ts']],
  ['my, notes.*', ['my, notes.md']],
  ['[!a-b].ts', ['src/x/c.ts']],
  ['app/(shop)/[id]/*', ['app/(shop)/[id]/page.tsx']],
  ['src/x/../*.ts', ['src/b.d.ts']],
  ['*.TS', []],
  ['{unclosed', []],
])('%s', async (pattern, expected) => {
  await using harness = open(empty(...TREE));
  expect(await list(harness, pattern)).toEqual(expected);
});

test.each([true, false])('no glob matches an ignored or secret file (git: %p)', async (git) => {
  await using harness = open({ '.gitignore': 'dist\n*.log\n', ...empty('dist/a.js', 'src/b.log', '.env') }, { git });
  for (const pattern of ['*.js', '*.log', 'dist/**', '.env', '**/HEAD'])
    expect(await list(harness, pattern)).toEqual([]);
  expect(await list(harness, '*', 'src')).toEqual([]);
  expect(await list(harness, '*', 'dist')).toEqual(['dist/a.js']);
});

test('an ignore file above a repository does not apply inside it', async () => {
  await using harness = open(empty('a.ts'), { git: true });
  harness.workspace.write('../.gitignore', '*\n');
  expect(await list(harness, '*')).toEqual(['a.ts']);
});

test('a glob outside the workspace needs approval', async () => {
  await using harness = open(empty('src/a.ts'));
  const { workspace } = harness;
  workspace.write('../outside/b.ts', '');
  workspace.sh('ln -s ../outside link');
  expect(await list(harness, `${workspace.dir}/src/*.ts`)).toEqual(['src/a.ts']);
  expect(await list(harness, '*.ts')).toEqual(['src/a.ts']);
  for (const input of [
    { pattern: '../outside/*.ts' },
    { pattern: workspace.path('../outside/b.ts') },
    { pattern: '*', path: 'link' },
  ]) {
    expect((await harness.run('Glob', input)).denied).toBe(true);
    expect((await harness.run('Glob', input, { approve: () => true })).text).toBe(workspace.path('../outside/b.ts'));
  }
});

test('a name with a line break stays one entry', async () => {
  await using harness = open(empty('two\nlines.ts', '名前.ts'));
  expect((await harness.run('Glob', { pattern: '*.ts' })).text).toBe('"two\\nlines.ts"\n名前.ts');
});

test('a long list is cut at the same place each time, and says so', async () => {
  const names = Array.from({ length: 3500 }, (_, index) => `d${index % 7}/f${index}`);
  await using harness = open(empty(...names));
  const { text, data } = await harness.run('Glob', { pattern: '*' });
  expect(data.paths).toEqual(names.sort().slice(0, 500));
  expect(text).toContain('500 of 3500');
}, 30_000);

test.each([
  [{ pattern: '*', path: 'missing' }, 'does not exist'],
  [{ pattern: '*', path: 'sources' }, /Did you mean ".*\/source"/],
  [{ pattern: '*', path: 'source/**' }, 'put wildcards in the glob'],
  [{ pattern: ' ' }, 'blank'],
  [{ pattern: `${'*a'.repeat(20)}b` }, 'too complex'],
])('refuses %j', async (input, reason) => {
  await using harness = open(empty('source/a.ts'));
  expect(await harness.run('Glob', input)).toMatchObject({ isError: true, text: expect.stringMatching(reason) });
});
