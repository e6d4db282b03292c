// Names the temporary files of staged writes, and removes those that a killed process left behind.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from './errors.ts';
import { isRunning, processIdentity } from './process-identity.ts';

/** A backup does not match: after a crash, it may be the only whole copy of its file. */
const DISPOSABLE = /\/\.helve-\w+\.tmp$/;

const outstanding = new Set<string>();
/** Lists this process's temporary files while it has any. Each path ends with NUL. */
let journal: string | undefined;

/** Removes the temporary files of the dead processes that used `folder`, and records this process's there from now on. */
export function trackTemporaryFiles(folder: string): void {
  const self = processIdentity();
  journal = join(folder, `${self.pid}.${self.startTime}`);
  for (const name of attempt(() => fs.readdirSync(folder)) ?? []) {
    const [pid, startTime = ''] = name.split('.');
    if (isRunning({ pid: Number(pid), startTime })) continue;
    const paths = attempt(() => fs.readFileSync(join(folder, name), 'utf8').split('\0')) ?? [];
    for (const path of paths) if (DISPOSABLE.test(path)) unlink(path);
    unlink(join(folder, name));
  }
}

/** Returns an unused path in `folder`. It is recorded before the file exists, so that no kill can come in between. */
export function newTemporaryPath(folder: string, suffix = 'tmp'): string {
  const path = join(folder, `.helve-${Math.random().toString(36).slice(2, 10)}.${suffix}`);
  if (journal && DISPOSABLE.test(path)) record(journal, path);
  return path;
}

export function removeTemporaryFile(path: string): void {
  unlink(path);
  if (outstanding.delete(path) && outstanding.size === 0 && journal) unlink(journal);
}

/** A write must not fail because Helve's own folder is full or read-only. */
function record(file: string, path: string): void {
  if (outstanding.size === 0) attempt(() => fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 }));
  outstanding.add(path);
  attempt(() => fs.appendFileSync(file, `${path}\0`, { mode: 0o600 }));
}

/** Errors are ignored, because each caller is cleaning up and has a result or a more useful error to report. */
const unlink = (path: string): void => attempt(() => fs.unlinkSync(path));
