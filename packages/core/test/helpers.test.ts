import { expect, test } from 'bun:test';
import { abridge, isWithin, ownFolder, parseProcStat, quoteIfUnprintable } from '../src/internal.ts';

test.each([
  ['/a', '/a', true],
  ['/a/b', '/a', true],
  ['/a', '/', true],
  ['/ab', '/a', false],
  ['/a', '/a/b', false],
])('%s is within %s: %p', (path, folder, expected) => expect(isWithin(path, folder)).toBe(expected));

test('an XDG variable counts only if it is absolute', () => {
  expect(ownFolder('data', { XDG_DATA_HOME: '/data' }, '/home')).toBe('/data/helve');
  expect(ownFolder('data', { XDG_DATA_HOME: 'data' }, '/home')).toBe('/home/.local/share/helve');
});

test('a name with a control character is quoted as JSON, and holds none', () => {
  expect(quoteIfUnprintable('é "a".txt')).toBe('é "a".txt');
  expect(quoteIfUnprintable('a\n\x9b')).toBe('"a\\n\\u009b"');
});

test('a list that is cut says by how much', () => {
  expect(abridge(['a', 'b'], 2)).toEqual(['a', 'b']);
  expect(abridge(['a', 'b', 'c'], 1)).toEqual(['a', 'and 2 more']);
});

test("a program's name cannot pass for fields of its status", () => {
  expect(parseProcStat('7 (a) Z 1 1) S 5 6')).toMatchObject({ isZombie: false, parent: 5, group: 6 });
});
