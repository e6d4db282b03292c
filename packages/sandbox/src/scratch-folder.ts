import { chmodSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { messageOf, ToolError } from '@helve/core';
import type { Environment } from '@helve/system';
import { lstatOf } from './paths.ts';

/** One host's temporary files. Commands see `tempDir`; the rest of `root` is the host's alone. */
export class ScratchFolder {
  readonly root: string;
  readonly tempDir: string;
  /** What sandboxed commands on Linux see at /tmp. */
  readonly sandboxTmp: string;

  constructor(env: Environment) {
    this.root = makeRoot([env.TMPDIR ?? '', '/tmp', '/var/tmp'].filter(isAbsolute));
    this.tempDir = this.folder('tmp');
    this.sandboxTmp = join(this.tempDir, 'sandbox-tmp');
  }

  /** Creates the folder if need be: a cleaner of old temporary files may have taken it. */
  folder(name: string): string {
    const path = join(this.root, name);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return path;
  }

  /** Where a path leads for a sandboxed command: elsewhere, if it is in something that one made in its /tmp. */
  mapSandboxTmp(path: string): string {
    const top = /^\/tmp(\/(?!\.\/)[^/]+)/.exec(path)?.[1];
    const own = top && !path.includes('/..') && lstatOf(this.sandboxTmp + top);
    if (!own) return path;
    // What is mounted from the machine's /tmp, such as a workspace, has an empty namesake here.
    const machines = lstatOf(`/tmp${top}`);
    return !machines || (machines.isFile() && own.size > 0) ? this.sandboxTmp + path.slice('/tmp'.length) : path;
  }

  remove(): void {
    try {
      unlock(this.root);
      rmSync(this.root, { recursive: true, force: true, maxRetries: 2 });
    } catch {
      // It is gone already, or holds another user's files. Neither should fail a shutdown.
    }
  }
}

function makeRoot(parents: string[]): string {
  const failures: string[] = [];
  for (const parent of parents) {
    try {
      return realpathSync(mkdtempSync(join(parent, 'helve-')));
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  throw new ToolError(`No temporary folder could be made (${failures[0]}). Free some space, or set TMPDIR.`);
}

/** A read-only folder, such as those of Go's module cache, cannot be emptied. */
function unlock(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) unlock(join(folder, entry.name));
  }
}
