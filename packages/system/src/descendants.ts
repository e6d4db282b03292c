// Each command carries a mark that its descendants inherit: the host's number followed by the command's. On Linux it
// is the limit on file locks, which the kernel no longer enforces and which, unlike a variable, a session or a parent,
// survives `env -i`, `setsid` and a double fork. Elsewhere it is a variable.

import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseProcStat } from './proc-stat.ts';

/**
 * How long processes have to end after each signal. An interrupt comes first, as at a terminal, since some clean up
 * after nothing else: lint-staged then puts back the changes that it had stashed.
 */
const GRACE_MS = { SIGINT: 1500, SIGTERM: 500 };
const KILL_ROUNDS = 50;
/** After these, whole groups are killed, waiters and all. */
const PATIENT_ROUNDS = 5;

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  mark: string;
  /** It only waits outside the sandbox for its child inside. */
  isWaiter?: boolean;
  /** It ignores SIGINT, as what a shell puts in the background does, or it handles only SIGTERM. */
  prefersTerm?: boolean;
}

const isLinux = process.platform === 'linux';

/** Bash that marks its own process. */
export const markScript = (mark: string): string =>
  isLinux ? `ulimit -Sx ${mark} 2>/dev/null` : `export HELVE_COMMAND=${mark}`;

/** Bash that prints the ids of the processes whose mark starts with `prefix`. */
export const listScript = (prefix: string): string =>
  isLinux
    ? `grep -ls '^Max file locks  *${prefix}' /proc/[0-9]*/limits | cut -d/ -f3`
    : `ps -axEww -o pid= -o command= | awk '/HELVE_[C]OMMAND=${prefix}/ { print $1 }'`;

/** Bash that asks processes to end, and gives them time. `send` takes a signal's name, and fails if it found none. */
export const askScript = (send: (signal: string) => string): string =>
  Object.entries(GRACE_MS)
    .map(([signal, ms]) => `${send(signal)} && for _ in {1..${ms / 100}}; do sleep 0.1; ${send('0')} || break; done`)
    .join('; ');

/**
 * Ends the processes whose mark starts with `prefix`, those in `groups`, and their children: first by asking, then
 * by force.
 */
export async function endProcesses(prefix: string, groups: readonly number[]): Promise<void> {
  const find = (): ProcessRow[] => select(isLinux ? readProc() : readPs(), prefix, groups);
  let alive = find();
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    let wereAsked = false;
    const deadline = performance.now() + GRACE_MS[signal];
    for (let pause = 2; alive.length > 0 && performance.now() < deadline; pause = Math.min(pause * 2, 50)) {
      // Only once, or the `rm` with which one cleans up would be ended too.
      if (!wereAsked) for (const row of workers(alive)) send(row.pid, row.prefersTerm ? 'SIGTERM' : signal, 'SIGCONT');
      wereAsked ||= workers(alive).length > 0;
      await sleep(pause);
      alive = find();
    }
  }
  // One may fork between a look and the signal, so look again until none is left.
  for (let round = 0; alive.length > 0 && round < KILL_ROUNDS; round++) {
    const rest = round < PATIENT_ROUNDS ? [] : groups.map((group) => -group);
    for (const pid of [...workers(alive).map((row) => row.pid), ...rest]) send(pid, 'SIGKILL');
    await sleep(2);
    alive = find();
  }
}

function select(rows: ProcessRow[], prefix: string, groups: readonly number[]): ProcessRow[] {
  const found = new Set(rows.filter((row) => row.mark.startsWith(prefix) || groups.includes(row.group)));
  for (const { pid } of found) for (const row of rows) if (row.parent === pid) found.add(row);
  return [...found];
}

/** A waiter ends by itself. Killed first, it would leave its child to an init that, in a container, may reap nothing. */
const workers = (rows: ProcessRow[]): ProcessRow[] => rows.filter((row) => !row.isWaiter);

function send(pid: number, ...signals: NodeJS.Signals[]): void {
  try {
    for (const signal of signals) process.kill(pid, signal);
  } catch {
    // It has just ended, or it runs as another user.
  }
}

function readProc(): ProcessRow[] {
  return readdirSync('/proc').flatMap((name) => {
    if (!/^\d+$/.test(name)) return [];
    try {
      const stat = readFileSync(`/proc/${name}/stat`, 'latin1');
      const { isZombie, parent, group, ignoredSignals: ignored, handledSignals: handled } = parseProcStat(stat);
      if (isZombie || group === 0) return [];
      const mark = /^Max file locks +(\d+)/m.exec(readFileSync(`/proc/${name}/limits`, 'latin1'))?.[1] ?? '';
      const isWaiter = Number(name) === group && mark === '' && stat.startsWith(`${name} (nsenter)`);
      const prefersTerm = holds(ignored, 'SIGINT') || (holds(handled, 'SIGTERM') && !holds(handled, 'SIGINT'));
      return [{ pid: Number(name), parent, group, mark, isWaiter, prefersTerm }];
    } catch {
      return [];
    }
  });
}

const holds = (signalSet: number, signal: NodeJS.Signals): boolean =>
  (signalSet & (1 << (constants.signals[signal] - 1))) !== 0;

function readPs(): ProcessRow[] {
  const args = ['-axEww', '-o', 'pid=,ppid=,pgid=,stat=,command='];
  return parsePs(execFileSync('/bin/ps', args, { encoding: 'latin1', maxBuffer: 1 << 28 }));
}

export function parsePs(table: string): ProcessRow[] {
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* (.*)$/gm)].map(([, pid, parent, group, rest = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    mark: / HELVE_COMMAND=(\d+)/.exec(rest)?.[1] ?? '',
  }));
}
