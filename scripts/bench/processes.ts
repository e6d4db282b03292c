import fs from 'node:fs';

/** A process's peak memory, plus the proportional share (PSS) of its helper processes. */
export function peakMegabytes(pid: number): number {
  const helpers = descendantsOf(pid).map((helper) => readNumber(`${helper}/smaps_rollup`, 'Pss'));
  return helpers.reduce((sum, share) => sum + share, readNumber(`${pid}/status`, 'VmHWM')) / 1024;
}

export function descendantsOf(parent: number): number[] {
  const pids = fs.readdirSync('/proc').map(Number).filter(Boolean);
  const children = Map.groupBy(pids, (pid) => readNumber(`${pid}/status`, 'PPid'));
  const below = (pid: number): number[] => (children.get(pid) ?? []).flatMap((child) => [child, ...below(child)]);
  return below(parent);
}

function readNumber(file: string, field: string): number {
  try {
    return Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(fs.readFileSync(`/proc/${file}`, 'utf8'))?.[1] ?? 0);
  } catch {
    return 0; // The process has just ended.
  }
}
