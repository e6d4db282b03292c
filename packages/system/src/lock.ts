import fs from 'node:fs';
import path from 'node:path';
import { isRunning, processIdentity } from './process-identity.ts';

export class LockHeldError extends Error {
  /** The process that holds the lock. It can be this one. */
  readonly pid: number;

  constructor(name: string, pid: number) {
    super(`Process ${pid} holds the lock ${name}.`);
    this.pid = pid;
  }
}

/**
 * Takes a named lock and returns the function that releases it. The lock of a process that has died is released.
 * Each caller creates its own file before it looks for others, so two that race may both fail but never both succeed.
 * The name must not contain a dot.
 */
export function acquireLock(folder: string, name: string): () => void {
  const self = processIdentity();
  const ownFile = [name, self.pid, self.startTime, crypto.randomUUID().slice(0, 8)].join('.');
  const remove = (file: string): void => fs.rmSync(path.join(folder, file), { force: true });
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  fs.writeFileSync(path.join(folder, ownFile), '', { mode: 0o600 });

  for (const file of fs.readdirSync(folder).filter((each) => each !== ownFile)) {
    const [lockName, pid, startTime = ''] = file.split('.');
    if (!isRunning({ pid: Number(pid), startTime })) remove(file);
    else if (lockName === name) {
      remove(ownFile);
      throw new LockHeldError(name, Number(pid));
    }
  }
  return () => remove(ownFile);
}
