import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { attempt } from './errors.ts';
import { parseProcStat } from './proc-stat.ts';
import { MARK_VARIABLE } from './process-mark.ts';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** The mark that `markShellScript` set in this process or an ancestor, or an empty string. */
  mark: string;
  /** It is the `nsenter` that waits outside the sandbox for its child inside. */
  isSandboxWrapper?: boolean;
  /** It ignores SIGINT, as a shell's background jobs do, or it handles SIGTERM but not SIGINT. */
  prefersSigterm?: boolean;
}

/** Lists the running processes, without zombies. */
export function listProcesses(): ProcessRow[] {
  if (process.platform !== 'linux') {
    const args = ['-axEww', '-o', 'pid=,ppid=,pgid=,stat=,command='];
    return parsePs(execFileSync('/bin/ps', args, { encoding: 'latin1', maxBuffer: 1 << 28 }));
  }
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  // A process can exit while its files are being read.
  return pids.flatMap((pid) => attempt(() => readProcess(Number(pid))) ?? []);
}

export function parsePs(table: string): ProcessRow[] {
  const markPattern = new RegExp(` ${MARK_VARIABLE}=(\\d+)`);
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* (.*)$/gm)].map(([, pid, parent, group, rest = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    mark: markPattern.exec(rest)?.[1] ?? '',
  }));
}

function readProcess(pid: number): ProcessRow | undefined {
  const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
  const { isZombie, parent, group, ignoredSignals: ignored, handledSignals: handled } = parseProcStat(stat);
  if (isZombie || group === 0) return undefined;
  const mark = /^Max file locks +(\d+)/m.exec(readFileSync(`/proc/${pid}/limits`, 'latin1'))?.[1] ?? '';
  return {
    pid,
    parent,
    group,
    mark,
    isSandboxWrapper: pid === group && mark === '' && stat.startsWith(`${pid} (nsenter)`),
    prefersSigterm: hasSignal(ignored, 'SIGINT') || (hasSignal(handled, 'SIGTERM') && !hasSignal(handled, 'SIGINT')),
  };
}

const hasSignal = (signalSet: number, signal: NodeJS.Signals): boolean =>
  (signalSet & (1 << (constants.signals[signal] - 1))) !== 0;
