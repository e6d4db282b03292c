// A part of the store that one process holds is named for it, so that others can tell when it has died.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { codeOf, parseProcStat } from '@helve/system';

/** `PID-START-NONCE`. The start time tells a process from a later one with the same id. */
export const newOwnerName = (): string => `${process.pid}-${startOf(process.pid)}-${randomBytes(4).toString('hex')}`;

/** Held by nobody. */
export const newIdleName = (): string => `idle-${randomBytes(4).toString('hex')}`;

export function isOwnerAlive(name: string): boolean {
  const [id, start] = name.split('-');
  const pid = Number(id);
  if (!(pid > 0)) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return false;
  }
  return startOf(pid) === start;
}

/** "0" where there is no /proc. */
function startOf(pid: number): string {
  try {
    const { isZombie, startTime } = parseProcStat(readFileSync(`/proc/${pid}/stat`, 'latin1'));
    return isZombie ? 'ended' : startTime;
  } catch {
    return '0';
  }
}
