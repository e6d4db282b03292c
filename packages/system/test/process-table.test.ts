import { expect, test } from 'bun:test';
import { parsePs } from '../src/process-table.ts';

test('the output of ps on macOS is parsed, and zombies are left out', () => {
  const table = '  10     1    10 Ss   node a.js HOME=/x HELVE_COMMAND=123\n  11    10    10 Z    <defunct>\n';
  expect(parsePs(table)).toEqual([{ pid: 10, parent: 1, group: 10, mark: '123' }]);
});
