// A mirror's folder is named after the process that owns it, so that other processes can tell when the owner has died.
import { isRunning, processIdentity } from '@helve/system';

const randomSuffix = (): string => crypto.randomUUID().slice(0, 8);

export function newOwnerName(): string {
  const { pid, startTime } = processIdentity();
  return `${pid}-${startTime}-${randomSuffix()}`;
}

/** The name of a mirror that no process owns. */
export const newIdleName = (): string => `idle-${randomSuffix()}`;

export function isOwnerAlive(name: string): boolean {
  const [pid, startTime = ''] = name.split('-');
  return isRunning({ pid: Number(pid), startTime });
}
