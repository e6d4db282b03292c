// Notices the processes that a command leaves running after it has exited.
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from '@helve/system';
import type { Command } from './command.ts';

const POLL_MS = 200;

/** Undefined if the ended command left nothing running. Otherwise it resolves when those processes have ended too. */
export function survivorsEnded(command: Command): Promise<void> | undefined {
  const orphans = new Set(command.sandbox.newOrphans?.());
  const isAlive = (): boolean =>
    command.isWriting ||
    attempt(() => process.kill(-command.pid, 0)) === true ||
    (orphans.size > 0 && command.sandbox.newOrphans?.().some((pid) => orphans.has(pid)) === true);
  if (!isAlive()) return undefined;
  return (async () => {
    while (isAlive()) await sleep(POLL_MS, undefined, { ref: false });
  })();
}
