import { accessSync, constants, mkdirSync, realpathSync, statfsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { messageOf, ToolError } from '@helve/core';
import { attempt, codeOf, type Environment } from '@helve/system';
import { lstatOf, removeTree } from './paths.ts';

/** Holds one host's temporary files. Commands can use `tempDir`, but nothing else in `root`. */
export class ScratchFolder {
  readonly root: string;
  readonly tempDir: string;
  /** The folder that sandboxed commands on Linux see as /tmp. */
  readonly sandboxTmp: string;

  constructor(env: Environment) {
    const chosen = env.TMPDIR && !isFull(env.TMPDIR) ? env.TMPDIR : '';
    const parent = [chosen, '/tmp', '/var/tmp'].filter(isAbsolute).find(isWritableFolder);
    if (!parent) throw new ToolError('There is no writable folder for temporary files. Set TMPDIR to one.');
    this.root = join(realpathSync(parent), `helve-${crypto.randomUUID().slice(-8)}`);
    this.tempDir = join(this.root, 'tmp');
    this.sandboxTmp = join(this.tempDir, 'sandbox-tmp');
  }

  /** Fails if something has the name already, since that could belong to another user. */
  create(): void {
    try {
      mkdirSync(this.root, { mode: 0o700 });
      this.folder('tmp');
    } catch (error) {
      // A half-made folder would make every later attempt fail.
      if (codeOf(error) !== 'EEXIST') this.remove();
      throw new ToolError(`No temporary folder could be made (${messageOf(error)}). Free some space, or set TMPDIR.`);
    }
  }

  /**
   * Returns a subfolder, and creates it if it is missing, since a cleaner of old temporary files may have removed it.
   */
  folder(name: string): string {
    const path = join(this.root, name);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return path;
  }

  /** Maps a path that a command created in the sandbox's /tmp to its real location. Other paths are unchanged. */
  mapSandboxTmp(path: string): string {
    const top = /^\/tmp(\/(?!\.\/)[^/]+)/.exec(path)?.[1];
    const inSandbox = top && !path.includes('/..') && lstatOf(this.sandboxTmp + top);
    if (!inSandbox) return path;
    // A path that is mounted from the machine's /tmp, such as a workspace, leaves an empty mount point here.
    const onMachine = lstatOf(`/tmp${top}`);
    return !onMachine || (onMachine.isFile() && inSandbox.size > 0)
      ? this.sandboxTmp + path.slice('/tmp'.length)
      : path;
  }

  remove(): void {
    try {
      removeTree(this.root);
    } catch {
      // The folder is already gone, or it contains another user's files. Neither should make a shutdown fail.
    }
  }
}

function isWritableFolder(path: string): boolean {
  try {
    accessSync(`${path}/`, constants.W_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** A file system that has no limit on its blocks or files reports a total of 0. */
function isFull(path: string): boolean {
  const { blocks = 0, bavail, files = 0, ffree } = attempt(() => statfsSync(path)) ?? {};
  return (blocks > 0 && bavail === 0) || (files > 0 && ffree === 0);
}
