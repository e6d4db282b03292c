import { expect, test } from 'bun:test';
import { createHarness, describeConformance } from '@helve/testkit';
import { readTool } from '@helve/tool-file-read';
import { writeTool } from '../src/main.ts';

describeConformance(writeTool, { test, input: { file_path: 'new/a.txt', content: 'hello\n' } });

function setUp(files, options = {}) {
  const harness = createHarness({ tools: [readTool, writeTool], files, ...options });
  return Object.assign(harness, {
    read: (input) => harness.run('Read', { file_path: 'a', ...input }),
    write: (content, file_path = 'a') => harness.run('Write', { file_path, content }),
  });
}

const latin1 = (text) => Buffer.from(text, 'latin1');
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test('a new file is written as given, with its folders, and can be written again', async () => {
  await using harness = setUp();
  expect(await harness.write('é\r\nb', 'x/y/a')).toMatchObject({
    text: 'Created x/y/a (2 lines).',
    data: { isNew: true },
  });
  expect(harness.workspace.read('x/y/a')).toBe('é\r\nb');
  expect((await harness.write('é\nc', 'x/y/a')).text).toBe('Replaced x/y/a (+1 -1).');
  expect((await harness.write('é\nc', 'x/y/a')).text).toBe('x/y/a already has this content.');
});

test('an empty file can be made, and filled without a Read', async () => {
  await using harness = setUp({ a: '' });
  await harness.write('', 'b');
  await harness.write('x');
  expect([harness.workspace.read('a'), harness.workspace.read('b')]).toEqual(['x', '']);
});

test('content that the model has not seen is never replaced', async () => {
  await using harness = setUp({ a: 'one\ntwo\n' });
  expect((await harness.write('x')).text).toContain('you have not read it');
  await harness.read({ limit: 1 });
  expect((await harness.write('x')).text).toContain('only in part');
  await harness.read({ offset: 2 });
  harness.workspace.write('a', 'one\nTWO\n');
  expect((await harness.write('x')).text).toContain('has changed since you read it');
  expect(harness.workspace.read('a')).toBe('one\nTWO\n');
  await harness.read();
  await harness.write('x');
  expect(harness.workspace.read('a')).toBe('x');
});

test('following the advice in the refusal makes the write succeed', async () => {
  await using harness = setUp({ a: 'one\ntwo\nthree\n', big: 'line\n'.repeat(50_000) });
  await harness.read({ limit: 2 });
  expect((await harness.write('x')).text).toContain('Read it from offset 3 to its end');
  await harness.read({ offset: 3 });
  expect((await harness.write('x')).isError).toBe(false);
  expect((await harness.write('x', 'big')).text).toContain('too long to read whole');
});

test.each([
  ['short\n', []],
  ['line\n'.repeat(50_000), [expect.stringMatching(/^Only the start of the diff of a is shown.*\+50000 -0/)]],
  ['x'.repeat(3000), [expect.stringContaining('too long to show whole')]],
])('the approval warns if its diff is cut (%#)', async (content, expected) => {
  const warnings = [];
  await using harness = setUp({}, { permissions: {}, approve: ({ preview }) => warnings.push(preview.warnings) > 0 });
  await harness.write(content);
  expect(warnings).toEqual([expected]);
});

test('a file that appears while the user decides is kept', async () => {
  const approve = () => {
    harness.workspace.write('a', 'mine');
    return true;
  };
  await using harness = setUp({}, { permissions: {}, approve });
  expect((await harness.write('x')).isError).toBe(true);
  expect(harness.workspace.read('a')).toBe('mine');
});

test.each([
  ['CRLF', 'a\r\n', 'x\ny\n', 'x\r\ny\r\n'],
  ['LF', 'a\n', 'x\r\ny\r\n', 'x\ny\n'],
  ['mixed line endings', 'a\r\nb\nc\r\nd\n', 'A\nb\nc\nnew\nd\n', 'A\r\nb\nc\r\nnew\nd\n'],
  ['a BOM', '\uFEFFa\n', 'x\n', '\uFEFFx\n'],
  ['one BOM', '\uFEFFa\n', '\uFEFFx\n', '\uFEFFx\n'],
  ['UTF-16', utf16('a\r\n'), '价\n😀\n', utf16('价\r\n😀\r\n')],
  ['bytes of an uncertain encoding', latin1('a\ncaf\xe9\nb\n'), 'x\ncafé\ny\n', latin1('x\ncaf\xe9\ny\n')],
])('a replaced file keeps %s', async (_, before, content, after) => {
  await using harness = setUp({ a: before });
  await harness.read();
  await harness.write(content);
  expect(harness.workspace.bytes('a')).toEqual(Buffer.from(after));
});

test.each([
  ['folder', 'is a folder'],
  ['new/', 'names a folder'],
  ['folder/data', 'is a binary file'],
  ['folder/data/below', 'a part of the path is a file'],
])('%s is refused', async (path, reason) => {
  await using harness = setUp({ 'folder/data': Buffer.alloc(9) });
  expect(await harness.write('x', path)).toMatchObject({ isError: true, text: expect.stringContaining(reason) });
});

test('a line that Read cut short must be read whole before the file is replaced', async () => {
  await using harness = setUp({ a: `one\n${'x'.repeat(6000)}\nthree\n` });
  await harness.read();
  expect((await harness.write('new\n')).text).toContain('Read cut line 2 of a short');
  await harness.read({ offset: 2, limit: 1 });
  expect((await harness.write('new\n')).text).toBe('Replaced a (+1 -3).');
});

test('a placeholder is refused, and broken JSON is reported', async () => {
  await using harness = setUp({ a: 'one\ntwo\nthree\n' });
  await harness.read();
  expect((await harness.write('one\n# ... rest unchanged ...\n')).text).toContain('looks like a placeholder');
  await harness.write('{}', 'b.json');
  expect((await harness.write('{', 'b.json')).text).toContain('b.json is no longer valid JSON');
});
