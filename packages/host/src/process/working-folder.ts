import { realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { isWithin, ToolError } from '@helve/core';
import type { ScratchFolder } from '@helve/sandbox';
import { attempt } from '@helve/system';
import { NO_FOLDER } from './scripts.ts';

/** The folder that commands start in. It follows the shell's `cd`. */
export class WorkingFolder {
  path: string;
  readonly #workspace: string;
  readonly #scratch: ScratchFolder;

  constructor(workspace: string, scratch: ScratchFolder) {
    this.path = workspace;
    this.#workspace = workspace;
    this.#scratch = scratch;
  }

  /** Throws if the folder has vanished: a command meant for it could do harm in any other. */
  require(): string {
    if (realFolder(this.path)) return this.path;
    throw new ToolError(`The command did not run. ${this.#retreat(this.path)}`);
  }

  /** Moves to where a command that began in `start` reported that it ended. Gives what its reader should know. */
  follow(start: string, report: string): string[] {
    const end = report.split('\0').at(-2) ?? start;
    if (end === NO_FOLDER) {
      this.path = this.#workspace;
      return [`The command did not run, as it could not enter ${start}. The working folder is now ${this.path}.`];
    }
    if (!isAbsolute(end)) return [];
    const found = realFolder(this.#scratch.mapSandboxTmp(end));
    if (!found) return [this.#retreat(end)];
    // A command that stayed where it was must not undo the move of one that ran beside it.
    if (found === start) return [];
    this.path = found;
    return [`The working folder is now ${found}.`];
  }

  #retreat(lost: string): string {
    let nearest = isWithin(lost, this.#workspace) ? lost : this.#workspace;
    while (nearest !== this.#workspace && !realFolder(nearest)) nearest = dirname(nearest);
    this.path = nearest;
    return realFolder(nearest)
      ? `The folder ${lost} no longer exists. The working folder is now ${nearest}.`
      : `The workspace ${nearest} no longer exists. Restore it, or start again in another folder.`;
  }
}

export function realFolder(path: string): string | undefined {
  return attempt(() => (statSync(path).isDirectory() ? realpathSync.native(path) : undefined));
}
