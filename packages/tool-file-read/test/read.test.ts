import { expect, test } from 'bun:test';
import { createHarness, describeConformance } from '@helve/testkit';
import { readTool } from '../src/main.ts';

describeConformance(readTool, { test, files: { 'a.txt': 'hello\n' }, input: { file_path: 'a.txt' } });

async function read(content, input = {}) {
  await using harness = createHarness({ tools: [readTool], files: { a: content } });
  return await harness.run('Read', { file_path: 'a', ...input });
}

test.each([
  ['one\r\ntwo', {}, '1\tone\n2\ttwo'],
  ['\uFEFFone\n\n', {}, '1\tone\n2\t'],
  ['a\nb\nc\n', { offset: 2, limit: 1 }, '2\tb\n[Lines 2-2 of 3. Continue with offset 3.]'],
  ['a\nb\n', { offset: 0 }, '1\ta\n2\tb'],
  ['a\n', { offset: 5 }, '[a has 1 line, so offset 5 is past its end.]'],
  ['', {}, '[a is empty.]'],
  ['GIF89a is a format\n', {}, '1\tGIF89a is a format'],
  ['a\0b\n', { encoding: 'utf8' }, '1\ta␀b'],
])('%j with %j', async (content, input, expected) => {
  expect((await read(content, input)).text).toBe(expected);
});

test.each([1, 70, 5000])(
  'paging by the notes returns every line of %d characters, within the page limit',
  async (width) => {
    const count = Math.ceil(60_000 / Math.min(width + 10, 2000));
    await using harness = createHarness({ tools: [readTool], files: { a: `${'x'.repeat(width)}\n`.repeat(count) } });
    const numbers = [];
    for (let offset = 1; offset; ) {
      const { text } = await harness.run('Read', { file_path: 'a', offset });
      expect(text.length).toBeLessThan(30_000);
      numbers.push(...text.match(/^\d+(?=\t)/gm).map(Number));
      offset = Number(/Continue with offset (\d+)/.exec(text)?.[1]);
    }
    expect(numbers).toEqual(Array.from({ length: count }, (_, index) => index + 1));
  },
);

test('a long line is truncated, and more of it is shown when it is read alone', async () => {
  const line = `${'x'.repeat(5000)}END\n`;
  expect((await read(line)).text).toMatch(/x… \[cut: the line is 5 kB\]\n.*limit 1/);
  expect((await read(line, { limit: 1 })).text).toEndWith('END');
});

test('a guessed encoding is reported, and can be corrected', async () => {
  const bytes = Buffer.from('\xc4\xe3\xba\xc3\n', 'latin1');
  expect((await read(bytes)).text).toContain('uncertain: shown as windows-1252, a guess');
  expect((await read(bytes, { encoding: 'gbk' })).text).toBe('1\t你好\n[Encoding: gbk.]');
});

test('a binary file gets a notice', async () => {
  expect(await read(Buffer.alloc(2048))).toMatchObject({
    isError: false,
    text: expect.stringContaining('binary file of 2 kB'),
    data: { kind: 'binary' },
  });
});

test('a folder gives its listing, in pages', async () => {
  await using harness = createHarness({ tools: [readTool], files: { 'd/.b': '', 'd/c/x': '', 'd/new\nline': '' } });
  harness.workspace.sh('ln -s c d/link; mkdir empty');
  const list = async (input) => (await harness.run('Read', { file_path: 'd', ...input })).text;
  expect(await list()).toBe('.b\nc/\nlink@\n"new\\nline"');
  expect(await list({ offset: 2, limit: 1 })).toBe('c/\n[Entries 2-2 of 4. Continue with offset 3.]');
  expect(await list({ file_path: 'empty' })).toBe('[empty is an empty folder.]');
});

test.each([
  ['pipe', 'is a named pipe'],
  ['/dev/zero', 'is a device'],
  ['loop', 'form a loop'],
  ['note.txt', 'Did you mean "notes.txt"?'],
  ['notes.txt/below', 'does not exist'],
  ['a\0b', 'NUL'],
])('%j is refused', async (file_path, reason) => {
  await using harness = createHarness({ tools: [readTool], files: { 'notes.txt': '' }, approve: () => true });
  harness.workspace.sh('mkfifo pipe; ln -s loop loop');
  expect(await harness.run('Read', { file_path })).toMatchObject({
    isError: true,
    text: expect.stringContaining(reason),
  });
});

test.each([
  ['options.test.js', 'Did you mean "options.bool.test.js" or "options.env.test.js"?'],
  ['auth.js', 'Did you mean "authentication.js"?'],
  ['user.js', 'Did you mean "userService.ts"?'],
  ['help.test.js', 'The working folder is'],
])('the missing %s suggests siblings that share its words', async (file_path, advice) => {
  const names = ['options.bool.test.js', 'options.env.test.js', 'authentication.js', 'userService.ts', 'args.test.js'];
  await using harness = createHarness({
    tools: [readTool],
    files: Object.fromEntries(names.map((name) => [name, ''])),
  });
  expect((await harness.run('Read', { file_path })).text).toContain(advice);
});
