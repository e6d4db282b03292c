import fs from 'node:fs';
import path from 'node:path';
import { isExecutable, replaceFile } from '@helve/system';

/** A program inside the single binary, where it can be read but not run. */
export interface Embedded {
  file: string;
  /** Differs between builds of the program, so that two versions of Helve can share a cache. */
  name: string;
}

/** The path of a copy that can be run: in the cache, else in a private temporary folder, else none. */
export async function unpack({ file, name }: Embedded, cache: string, temp: string): Promise<string | undefined> {
  const cached = path.join(cache, name);
  if (isExecutable(cached)) return cached;
  const bytes = await Bun.file(file).bytes();
  const inTemp = (): string => {
    // Sandboxed commands may write to shared temporary folders, so nothing found there is trusted.
    const folder = fs.mkdtempSync(path.join(temp, 'helve-program-'));
    process.once('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
    return path.join(folder, name);
  };
  for (const place of [() => cached, inTemp]) {
    try {
      const program = place();
      replaceFile(program, bytes, 0o700);
      // The file system may forbid running programs.
      if (isExecutable(program)) return program;
    } catch {
      // The folder is read-only or full.
    }
  }
  return undefined;
}
