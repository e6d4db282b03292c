import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '@helve/core';
import { UserError } from '../agent/errors.ts';
import { print, warn } from '../frontends/print.ts';
import { UsageError } from '../setup/usage-error.ts';
import { type Names, scaffold } from './new-tool/scaffold.ts';

const VALID_NAME = /^[A-Za-z][\w-]{0,63}$/;
const INSTALL_TIMEOUT_MS = 120_000;

/** `helve new-tool NAME`: writes a tool's package into a new folder, and installs what its tests need. */
export async function newTool(name: string, cwd: string): Promise<number> {
  if (!VALID_NAME.test(name)) {
    throw new UsageError(
      `${JSON.stringify(name)} is not a tool's name. Use a letter, then up to 63 letters, digits, _ or -.`,
    );
  }
  const folder = path.resolve(cwd, name);
  if (fs.existsSync(folder)) {
    throw new UserError(`${folder} already exists, so nothing was written. Move it, or choose another name.`);
  }
  const names = namesFor(name);
  try {
    await writeFolder(folder, await scaffold(names));
  } catch (error) {
    throw new UserError(`Could not write ${folder}: ${messageOf(error)}`);
  }
  print(`Wrote the tool ${names.tool} in ${folder}. Installing its dependencies…`);
  const problem = install(folder);
  if (problem)
    warn(`The dependencies could not be installed (${problem}). The package is complete; its tests need them.`);
  print(`
Next:
  cd ${name}${problem ? '\n  bun install' : ''}
  bun test
  helve tool ${names.tool} '{"file_path": "README.md"}' --tool .

It counts words for now. Start with src/types.ts and src/main.ts.`);
  return 0;
}

function namesFor(name: string): Names {
  const words = name.split(/[_-]+|(?<=[a-z\d])(?=[A-Z])/).filter(Boolean);
  return {
    tool: words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join(''),
    slug: words.join('-').toLowerCase(),
  };
}

/** Writes all of it or none. */
async function writeFolder(folder: string, files: Record<string, string | Uint8Array>): Promise<void> {
  fs.mkdirSync(folder);
  try {
    for (const [file, content] of Object.entries(files)) await Bun.write(path.join(folder, file), content);
  } catch (error) {
    fs.rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}

/** Returns only the first error, since with no network Bun reports every dependency. */
function install(cwd: string): string | undefined {
  const { status, stderr, error } = spawnSync(process.execPath, ['install', '--ignore-scripts', '--no-summary'], {
    cwd,
    // With BUN_BE_BUN, the single binary acts as the Bun that is inside it.
    env: { ...process.env, BUN_BE_BUN: '1', FORCE_COLOR: '0' },
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
    timeout: INSTALL_TIMEOUT_MS,
  });
  if (status === 0) return undefined;
  return /^error: (.+)/m.exec(stderr ?? '')?.[1] ?? error?.message ?? 'bun install failed';
}
