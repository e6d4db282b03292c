import { expect, test } from 'bun:test';
import { isWithin } from '../src/guard.ts';
import { limitList, quoteIfUnprintable } from '../src/main.ts';

test.each([
  ['/a', '/a', true],
  ['/a/b', '/a', true],
  ['/a', '/', true],
  ['/ab', '/a', false],
  ['/a', '/a/b', false],
])('%s is within %s: %p', (path, folder, expected) => expect(isWithin(path, folder)).toBe(expected));

test('a name with a control character is quoted as JSON, and holds none', () => {
  expect(quoteIfUnprintable('é "a".txt')).toBe('é "a".txt');
  expect(quoteIfUnprintable('a\n\x9b')).toBe('"a\\n\\u009b"');
});

test('a list that is cut says by how much', () => {
  expect(limitList(['a', 'b'], 2)).toEqual(['a', 'b']);
  expect(limitList(['a', 'b', 'c'], 1)).toEqual(['a', 'and 2 more']);
});
