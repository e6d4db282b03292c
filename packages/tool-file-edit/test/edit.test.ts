import { expect, test } from 'bun:test';
import { createHarness, describeConformance } from '@helve/testkit';
import * as fc from 'fast-check';
import { editTool } from '../src/main.ts';

const INPUT = { file_path: 'a', old_string: 'two', new_string: '2' };

describeConformance(editTool, { test, files: { a: 'one\ntwo\n' }, input: INPUT });

async function edit(content, old_string, new_string, rest = {}) {
  await using harness = createHarness({ tools: [editTool], files: { a: content } });
  const result = await harness.run('Edit', { file_path: 'a', old_string, new_string, ...rest });
  return { ...result, after: harness.workspace.read('a') };
}

test('the result contains the line number and the diff', async () => {
  expect(await edit('one\ntwo\n', 'two', '2')).toMatchObject({
    text: 'Edited a at line 2.',
    data: { path: 'a', diff: '--- a\n+++ a\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n', added: 1, removed: 1, replacements: 1 },
  });
});

test.each([
  ['a X b', 'X', "$& $$ $' \\1", "a $& $$ $' \\1 b"],
  ['a\r\nb\r\n', 'a\nb', 'a\nX\nb', 'a\r\nX\r\nb\r\n'],
  ['a\r\nb\r\n', 'a\r\nb', 'a\r\nX\r\nb', 'a\r\nX\r\nb\r\n'],
  ['a\nb\n', 'a\r\nb', 'a\r\nX\r\nb', 'a\nX\nb\n'],
  ['a\rb\r', 'a\nb', 'b\na', 'b\ra\r'],
  ['a\r\nb\r\n', '\nb', '', 'a\r\n'],
  ['\uFEFFa', 'a', '', '\uFEFF'],
])('in %j, %j to %j', async (content, from, to, expected) => {
  expect((await edit(content, from, to)).after).toBe(expected);
});

test('replace_all replaces every match, and without it the match must be unique', async () => {
  await using harness = createHarness({ tools: [editTool] });
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b', '\n', '😀'), minLength, maxLength });
  const ends = fc.constantFrom('\n', '\r\n');
  await fc.assert(
    fc.asyncProperty(text(0, 12), text(1, 2), text(0, 3), ends, fc.boolean(), async (body, from, to, end, all) => {
      const before = `${body}\n`;
      harness.workspace.write('a', before.replaceAll('\n', end));
      const { isError } = await harness.run('Edit', {
        file_path: 'a',
        old_string: from,
        new_string: to,
        replace_all: all,
      });
      const isUnique = before.indexOf(from) === before.lastIndexOf(from);
      expect(isError).toBe(from === to || !before.includes(from) || !(all || isUnique));
      expect(harness.workspace.read('a')).toBe((isError ? before : before.split(from).join(to)).replaceAll('\n', end));
    }),
    { seed: 2, numRuns: 200 },
  );
}, 30_000);

const GO = 'package main\n\nfunc total() int {\n\treturn price * quantity \n}\n';

test.each(
  [
    ['x\ny\nx\n', 'x', 'z', 'matches 2 places in a (lines 1, 3). Add context, or set replace_all.'],
    ['aaa', 'aa', 'b', 'matches 2 places in a (line 1)'],
    ['x\n'.repeat(500), 'x', 'z', 'over 100 places in a (lines 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, …)'],
    ['x', '', 'z', 'old_string is empty'],
    ['x', 'x', 'x', 'are the same'],
    ['a\r\n', 'a\n', 'a\r\n', 'would not change'],
    ['a\0\0\0b', 'a', 'z', 'binary'],
    [GO, 'return price * amount', 'z', 'space:\n4\t→return price * quantity·'],
    [GO, 'int {\n    return price', 'z', 'Only the whitespace differs'],
    [GO, '3\tfunc total() int {', 'z', "Leave out Read's line numbers"],
    [GO, 'return price * quality', 'return price * quantity', 'may have been made'],
    [GO, 'wholly different', 'z', 'Nothing in it is similar'],
    ['say “hi” to them\n', 'say "hi" to them', 'z', 'quotes or dashes'],
    ['let a\u00a0= 1;\n', 'let a = 1;', 'z', 'let a⟨U+00A0⟩= 1;'],
    ['the cafe\u0301 is open\n', 'the café is open', 'z', 'another Unicode form'],
    [`${'x;'.repeat(1e5)}callMe(1);${'y;'.repeat(1e5)}`, 'callMe(2);', 'z', 'callMe(1);'],
  ].map(([content, ...rest]) => [rest[2], content, ...rest]),
)('a refusal says %j', async (message, content, from, to) => {
  const { isError, text, after } = await edit(content, from, to);
  expect(text).toContain(message);
  expect(text.length).toBeLessThan(1000);
  expect([isError, after]).toEqual([true, content]);
});

test.each([
  ['a change elsewhere is kept', 'zero\nONE\ntwo\n', 'zero\nONE\n2\n'],
  ['a second match stops the call', 'two\ntwo\n', 'two\ntwo\n'],
])('while the user decides, %s', async (_, meanwhile, expected) => {
  await using harness = createHarness({ tools: [editTool], files: { a: 'one\ntwo\n' }, permissions: {} });
  const approve = ({ preview }) => {
    harness.workspace.write('a', meanwhile);
    return preview.text.includes('-two\n+2');
  };
  await harness.run('Edit', INPUT, { approve });
  expect(harness.workspace.read('a')).toBe(expected);
});

test('a file that may not be read is not quoted', async () => {
  const permissions = { allow: ['Edit'], deny: ['Read(a)'] };
  await using harness = createHarness({ tools: [editTool], files: { a: 'token = hunter2\n' }, permissions });
  const { denied, text } = await harness.run('Edit', { ...INPUT, old_string: 'token = hunter' });
  expect(denied).toBeTruthy();
  expect(text).not.toContain('hunter2');
});
