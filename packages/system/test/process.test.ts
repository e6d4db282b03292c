import { expect, test } from 'bun:test';
import { isRunning, processIdentity } from '@helve/system';
import { parseProcStat } from '../src/proc-stat.ts';

test("a program's name is not mistaken for fields of its status", () => {
  expect(parseProcStat('7 (a) Z 1 1) S 5 6')).toMatchObject({ isZombie: false, parent: 5, group: 6 });
});

test('a later process with the same id has another identity', () => {
  expect(isRunning(processIdentity())).toBe(true);
  expect(isRunning({ pid: process.pid, startTime: '1' })).toBe(false);
});
