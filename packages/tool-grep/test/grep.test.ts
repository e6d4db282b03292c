import { expect, test } from 'bun:test';
import { writeFileSync } from 'node:fs';
import { createHarness, describeConformance } from '@helve/testkit';
import { createGrepTool, grepTool } from '../src/main.ts';

const open = (files, options = {}) => createHarness({ tools: [grepTool], permissions: {}, files, ...options });
const grep = async (harness, input) => (await harness.run('Grep', { output_mode: 'content', ...input })).text;
const MODES = ['files_with_matches', 'content', 'count'];

describeConformance(grepTool, { test, files: { 'a.txt': 'needle\n' }, input: { pattern: 'needle' } });

const FILES = {
  'a.ts': 'one\nneedle\nthree\nfour\nfive\nNeedle\n',
  'b.py': 'push --force\r\nneedle\r\n',
  'wide.txt': Buffer.from('\uFEFFwide é\n', 'utf16le'),
};

test.each([
  [{ pattern: 'needle', output_mode: undefined }, 'a.ts\nb.py'],
  [{ pattern: 'needle', output_mode: 'count', '-i': true }, 'a.ts:2\nb.py:1\n[3 in all, in 2 files.]'],
  [{ pattern: 'needle$' }, 'a.ts:2:needle\nb.py:2:needle'],
  [{ pattern: 'needle', '-n': false, type: 'py' }, 'b.py:needle'],
  [{ pattern: 'needle', glob: '!*.py' }, 'a.ts:2:needle'],
  [{ pattern: 'needle', glob: '*.ts', type: 'py' }, expect.stringContaining('No matches, as no file fits')],
  [{ pattern: 'absent', glob: '*.ts' }, 'No matches.'],
  [{ pattern: 'one\\|three' }, 'No matches. For "or", write | with no backslash.'],
  [{ pattern: 'four', output_mode: undefined, context: 1 }, 'a.ts-3-three\na.ts:4:four\na.ts-5-five'],
  [{ pattern: '--force' }, 'b.py:1:push --force'],
  [{ pattern: '(?<=push )--f' }, 'b.py:1:push --force'],
  [{ pattern: 'wide é' }, 'wide.txt:1:wide é'],
  [{ pattern: 'push[^\\n]*' }, 'b.py:1:push --force'],
  [{ pattern: 'one.needle', multiline: true }, 'a.ts:1:one\na.ts:2:needle'],
  [{ pattern: 'needle', path: 'b.py', output_mode: 'count' }, 'b.py:1'],
  [{ pattern: 'needle', offset: 2 }, 'No matches at offset 2 or later.'],
  [
    { pattern: 'needle', path: 'a.ts', '-i': true, '-C': 1 },
    'a.ts-1-one\na.ts:2:needle\na.ts-3-three\n--\na.ts-5-five\na.ts:6:Needle',
  ],
  [{ pattern: 'three|five', '-C': 1, '-B': 0 }, 'a.ts:3:three\na.ts-4-four\na.ts:5:five\na.ts-6-Needle'],
])('%j', async (input, expected) => {
  await using harness = open(FILES);
  expect(await grep(harness, input)).toEqual(expected);
});

test.each([
  [{ pattern: 'call(' }, 'unclosed group'],
  [{ pattern: 'a', type: 'nonsense' }, 'unrecognized file type'],
  [{ pattern: 'a\\nb' }, 'Set multiline'],
  [{ pattern: 'a\0' }, 'NUL'],
  [{ pattern: 'a'.repeat(20_001) }, 'longer than'],
  [{ pattern: 'a', path: 'pipe' }, 'is a pipe'],
])('refuses bad input %#', async (input, reason) => {
  await using harness = open(FILES);
  harness.workspace.sh('mkfifo pipe');
  expect(await harness.run('Grep', input)).toMatchObject({ isError: true, text: expect.stringContaining(reason) });
});

test.each(MODES)('%s reveals nothing about secret, denied, ignored or outside files', async (output_mode) => {
  const files = { '.env': 'value', 'private/a': 'value', 'out.log': 'value', '.gitignore': '*.log' };
  await using harness = open(files, { permissions: { deny: ['Read(private/**)'] } });
  harness.workspace.write('../outside/a', 'value');
  harness.workspace.sh('ln -s ../outside folder; ln -s ../outside/a file; ln -s .env alias; mkfifo pipe');
  for (const glob of [undefined, '*', '*.log', '.env', './.env', harness.workspace.path('.env')]) {
    expect(await grep(harness, { pattern: 'value', output_mode, glob, '-C': 2 })).toMatch(/^No matches.*$/);
  }
  for (const path of ['.env', 'alias', 'private/a', 'file', 'folder']) {
    expect((await harness.run('Grep', { pattern: 'value', output_mode, path })).denied).toBe(true);
  }
});

test('searching a secret file by name asks for approval once', async () => {
  await using harness = open({ '.env': 'KEY=value' });
  let asked = 0;
  const { text } = await harness.run('Grep', { pattern: 'KEY', path: '.env' }, { approve: () => ++asked > 0 });
  expect([text, asked]).toEqual(['.env', 1]);
});

test("the user's ripgrep settings change nothing", async () => {
  const files = { rc: '--no-ignore\n--replace=x\n', '.gitignore': 'b', a: 'needle', b: 'needle' };
  await using harness = open(files, { env: { RIPGREP_CONFIG_PATH: 'rc' } });
  expect(await grep(harness, { pattern: 'needle' })).toBe('a:1:needle');
});

test('unusual file names and content are returned as plain text', async () => {
  await using harness = open({ '-x': 'hit \x1b[2J', 'a:1:b\nc': 'hit', z: 'hit' });
  expect(await grep(harness, { pattern: 'hit' })).toBe('-x:1:hit \uFFFD[2J\n"a:1:b\\nc":1:hit\nz:1:hit');
});

// The file system of macOS refuses such a name.
test.skipIf(process.platform === 'darwin')('a file name that is not UTF-8 is returned as plain text', async () => {
  await using harness = open({});
  writeFileSync(Buffer.from(harness.workspace.path('caf\xe9'), 'latin1'), 'hit');
  expect(await grep(harness, { pattern: 'hit' })).toBe('caf\uFFFD:1:hit');
});

test('a huge line is shown around its match', async () => {
  await using harness = open({ near: `${'é'.repeat(1e6)}needle${'é'.repeat(1e6)}`, far: `${'x'.repeat(9e6)}needle` });
  const [far, near] = (await grep(harness, { pattern: 'needle' })).split('\n');
  expect(near).toMatch(/^near:1:\[…\] é{75}needleé{172} \[…\]$/);
  expect(far).toContain('match at byte 9000000');
});

test.each(MODES)(
  'the pages of %s hold every result once, in order',
  async (output_mode) => {
    const names = Array.from({ length: 700 }, (_, index) => `${'long-name-'.repeat(8)}${1000 + index}`);
    await using harness = open(Object.fromEntries(names.map((name) => [name, 'hit\nmiss\nhit\n'])));
    const lines = [];
    for (let offset = 0; offset !== undefined; ) {
      const { data, text } = await harness.run('Grep', { pattern: 'hit', output_mode, offset, head_limit: 0 });
      expect(text.length).toBeLessThan(30_000);
      lines.push(...data.lines);
      offset = data.nextOffset;
      if (offset) expect(text).toContain(`use offset ${offset}`);
    }
    const endings = { files_with_matches: [''], count: [':2'], content: [':1:hit', ':3:hit'] }[output_mode];
    expect(lines).toEqual(names.flatMap((name) => endings.map((ending) => name + ending)));
  },
  30_000,
);

test('a page ends with its last match and the lines after it', async () => {
  await using harness = open({ a: '1\nhit\n3\n4\n5\nhit\n' });
  const page = async (offset) =>
    (await harness.run('Grep', { pattern: 'hit', output_mode: 'content', '-C': 1, head_limit: 1, offset })).data.lines;
  expect(await page(0)).toEqual(['a-1-1', 'a:2:hit', 'a-3-3']);
  expect(await page(1)).toEqual(['a-5-5', 'a:6:hit']);
});

test('a tracked file that an ignore pattern matches is searched once, and no link is followed to reach it', async () => {
  const files = { 'lib/a.js': 'needle\n', 'lib/b.py': 'needle\n', 'lib/sub/c.js': 'needle\n', 'lib/.env': 'needle\n' };
  await using harness = open(files, { git: true });
  harness.workspace.sh('echo lib/ > .gitignore; echo needle > lib/built.js; mv lib/sub ..; ln -s ../../sub lib/sub');
  expect(await grep(harness, { pattern: 'needle' })).toBe('lib/a.js:1:needle\nlib/b.py:1:needle');
  expect(await grep(harness, { pattern: 'needle', type: 'py' })).toBe('lib/b.py:1:needle');
  expect(await grep(harness, { pattern: 'needle', glob: '*.js' })).toBe('lib/a.js:1:needle');
  expect(await grep(harness, { pattern: 'needle', path: 'lib', type: 'py' })).toBe('lib/b.py:1:needle');
});

test.each(MODES)('%s names the binary files that match', async (output_mode) => {
  await using harness = open({ 'a.js': '"\0";\nneedle\n', 'b.bin': '\0other' });
  expect(await grep(harness, { pattern: 'needle', output_mode })).toBe(
    'No matches in text files.\n[Skipped binary files that match: a.js. To search one, give it as path.]',
  );
  expect(await grep(harness, { pattern: 'other', path: 'b.bin' })).toBe('b.bin:1:\uFFFDother');
});

test('with headings, context lines name each file once, and the data is unchanged', async () => {
  await using plain = open(FILES);
  await using grouped = open(FILES, { tools: [createGrepTool({ headings: true })] });
  const input = { pattern: 'needle', '-i': true, '-B': 1 };
  const result = await grouped.run('Grep', input);
  expect(result.text).toBe('a.ts\n1-one\n2:needle\n--\n5-five\n6:Needle\n\nb.py\n1-push --force\n2:needle');
  expect(result.data).toEqual((await plain.run('Grep', input)).data);
  expect(await grep(grouped, { pattern: 'three' })).toBe('a.ts:3:three');
});
