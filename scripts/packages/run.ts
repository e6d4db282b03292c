import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { messageOf } from '@helve/core';
import type { Environment } from '@helve/system';

const TIMEOUT_MS = 300_000;

/** Returns a program's standard output. If the program fails, throws an error with all of its output. */
export async function run(argv: string[], cwd: string, env: Environment = process.env): Promise<string> {
  const child = Bun.spawn(argv, { cwd, env, stdin: 'ignore', stderr: 'pipe', timeout: TIMEOUT_MS });
  const [stdout, stderr, code] = await Promise.all([text(child.stdout), text(child.stderr), child.exited]);
  if (code !== 0) throw new Error(`${argv.join(' ')} failed in ${cwd}:\n${stdout}${stderr}`);
  return stdout;
}

/** A folder outside the checkout, for `using`. */
export function scratchFolder(): { path: string } & Disposable {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'helve-packages-')));
  return { path: folder, [Symbol.dispose]: () => fs.rmSync(folder, { recursive: true, force: true }) };
}

/** Runs a script's body. A failure is printed without a stack, since its message says what to do. */
export async function main(body: () => Promise<void>): Promise<void> {
  try {
    await body();
  } catch (error) {
    // A failed bundle holds its messages in `errors`.
    console.error(...(error instanceof AggregateError ? error.errors : [messageOf(error)]));
    process.exitCode = 1;
  }
}
