import { setTimeout as sleep } from 'node:timers/promises';
import { COMMAND_GRACE_PERIODS } from './grace-periods.ts';
import { listProcesses, type ProcessRow } from './process-table.ts';

const MAX_KILL_ROUNDS = 50;
/** After this many rounds, whole process groups are killed, including the sandbox's wrappers. */
const ROUNDS_BEFORE_GROUP_KILL = 5;

/**
 * Ends the processes whose shell mark starts with `markPrefix`, those in `groups`, and their children. They get
 * SIGINT and SIGTERM first, each with a grace period, and then SIGKILL.
 */
export async function endProcesses(markPrefix: string, groups: readonly number[]): Promise<void> {
  let alive = findProcesses(markPrefix, groups);
  for (const [signal, graceMs] of COMMAND_GRACE_PERIODS) {
    let isSent = false;
    const deadline = performance.now() + graceMs;
    for (let pause = 2; alive.length > 0 && performance.now() < deadline; pause = Math.min(pause * 2, 50)) {
      // Each signal is sent once. Sending it again would also end the `rm` that a process starts to clean up.
      const targets: ProcessRow[] = isSent ? [] : withoutWrappers(alive);
      for (const row of targets) send(row.pid, row.prefersSigterm ? 'SIGTERM' : signal, 'SIGCONT');
      isSent ||= targets.length > 0;
      await sleep(pause);
      alive = findProcesses(markPrefix, groups);
    }
  }
  // A process can fork between the listing and the signal, so this repeats until none is left.
  for (let round = 0; alive.length > 0 && round < MAX_KILL_ROUNDS; round++) {
    const wholeGroups = round < ROUNDS_BEFORE_GROUP_KILL ? [] : groups.map((group) => -group);
    for (const pid of [...withoutWrappers(alive).map((row) => row.pid), ...wholeGroups]) send(pid, 'SIGKILL');
    await sleep(2);
    alive = findProcesses(markPrefix, groups);
  }
}

/** Lists the processes that `endProcesses` would end. */
export function findProcesses(markPrefix: string, groups: readonly number[]): ProcessRow[] {
  const rows = listProcesses();
  const found = new Set(rows.filter((row) => row.mark.startsWith(markPrefix) || groups.includes(row.group)));
  for (const { pid } of found) for (const row of rows) if (row.parent === pid) found.add(row);
  return [...found];
}

/** A wrapper exits when its child does. Killing it first would orphan the child, which a container may never reap. */
const withoutWrappers = (rows: ProcessRow[]): ProcessRow[] => rows.filter((row) => !row.isSandboxWrapper);

function send(pid: number, ...signals: NodeJS.Signals[]): void {
  try {
    for (const signal of signals) process.kill(pid, signal);
  } catch {
    // The process has just exited, or it belongs to another user.
  }
}
