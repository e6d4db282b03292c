import { readFileSync } from 'node:fs';
import { codeOf } from './errors.ts';
import { parseProcStat } from './proc-stat.ts';

/** Identifies a process for as long as it runs, even if its id is later reused. */
export interface ProcessIdentity {
  pid: number;
  /** "0" on a system without /proc. */
  startTime: string;
}

export const processIdentity = (): ProcessIdentity => ({
  pid: process.pid,
  startTime: startTimeOf(process.pid) ?? '0',
});

export function isRunning({ pid, startTime }: ProcessIdentity): boolean {
  if (!(pid > 0)) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return false;
  }
  return startTimeOf(pid) === startTime;
}

/** Undefined for a process that has ended but has not been reaped. */
function startTimeOf(pid: number): string | undefined {
  try {
    const { isZombie, startTime } = parseProcStat(readFileSync(`/proc/${pid}/stat`, 'latin1'));
    return isZombie ? undefined : startTime;
  } catch {
    return '0';
  }
}
