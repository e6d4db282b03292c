import { expect, test } from 'bun:test';
import { isOlderThan } from '../src/versions.ts';

test.each([
  ['git version 2.9.5', '2.25', true],
  ['git version 2.25.0', '2.25', false],
  ['git version 2.39.5 (Apple Git-154)', '2.25', false],
  ['git version 3.0.0.rc1', '2.25', false],
  ['bubblewrap 0.4.1', '0.5', true],
  ['bubblewrap 0.12.0', '0.5', false],
  ['a build with no version', '0.5', false],
])('%s is older than %s: %p', (output, oldest, expected) => {
  expect(isOlderThan(output, oldest)).toBe(expected);
});
