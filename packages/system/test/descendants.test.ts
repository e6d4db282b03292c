import { expect, test } from 'bun:test';
import { parsePs } from '../src/descendants.ts';

test("macOS's table of processes is read without its zombies", () => {
  const table = '  10     1    10 Ss   node a.js HOME=/x HELVE_COMMAND=123\n  11    10    10 Z    <defunct>\n';
  expect(parsePs(table)).toEqual([{ pid: 10, parent: 1, group: 10, mark: '123' }]);
});
