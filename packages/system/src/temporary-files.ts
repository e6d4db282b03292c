// Names the temporary files of staged writes, and removes those that a killed process left behind.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from './errors.ts';
import { isRunning, processIdentity } from './process-identity.ts';

/** A backup does not match: after a crash, it may be the only whole copy of its file. */
const DISPOSABLE = /\/\.helve-\w+\.tmp$/;

/** Lists every temporary file that this process has made. Each path ends with NUL. */
let journal: string | undefined;

/** Removes the temporary files of the dead processes that used `folder`, and records this process's there from now on. */
export function trackTemporaryFiles(folder: string): void {
  const self = processIdentity();
  journal = join(folder, `${self.pid}.${self.startTime}`);
  for (const name of attempt(() => fs.readdirSync(folder)) ?? []) {
    const [pid, startTime = ''] = name.split('.');
    if (isRunning({ pid: Number(pid), startTime })) continue;
    const paths = attempt(() => fs.readFileSync(join(folder, name), 'utf8').split('\0')) ?? [];
    for (const path of paths) if (DISPOSABLE.test(path)) removeTemporaryFile(path);
    removeTemporaryFile(join(folder, name));
  }
}

/** Returns an unused path in `folder`. It is recorded before the file exists, so that no kill can come in between. */
export function newTemporaryPath(folder: string, suffix = 'tmp'): string {
  const path = join(folder, `.helve-${Math.random().toString(36).slice(2, 10)}.${suffix}`);
  if (journal && DISPOSABLE.test(path)) record(journal, path);
  return path;
}

/** A write must not fail because Helve's own folder is full or read-only. */
function record(file: string, path: string): void {
  attempt(() => fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 }));
  attempt(() => fs.appendFileSync(file, `${path}\0`, { mode: 0o600 }));
}

/** Errors are ignored, because each caller is cleaning up and has a result or a more useful error to report. */
export const removeTemporaryFile = (path: string): void => attempt(() => fs.unlinkSync(path));
