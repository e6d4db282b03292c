import { expect, test } from 'bun:test';
import { createFixture } from './support.ts';

const latin1 = (text) => Buffer.from(text, 'latin1');
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test.each([
  ['Latin-1', latin1('café\n'), latin1('cafè\n'), '-café\n+cafè\n'],
  ['UTF-16', utf16('café\n'), utf16('cafè\n'), '-café\n+cafè\n'],
  ['re-encoded', latin1('café\n'), 'café\n', 'only the encoding'],
])('the diff shows a change to a %s file', async (_, before, after, expected) => {
  await using s = createFixture({ files: { a: before } });
  await s.edit('a', after);
  expect(await s.diff()).toContain(expected);
});
