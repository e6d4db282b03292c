import fs from 'node:fs';
import path from 'node:path';

/** Replaces a file atomically, so that a crash, a full disk or another process never sees it half written. */
export function replaceFile(file: string, content: string | Uint8Array, mode = 0o600): void {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${crypto.randomUUID()}`;
  try {
    fs.writeFileSync(draft, content, { mode, flag: 'wx', flush: true });
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
