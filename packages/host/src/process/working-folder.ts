import { realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { ToolError } from '@helve/core';
import { isWithin } from '@helve/core/guard';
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

  /** Returns the folder, or throws if it no longer exists: a command meant for it could do damage in another folder. */
  require(): string {
    if (realFolder(this.path)) return this.path;
    throw new ToolError(`The command did not run. ${this.#moveToExistingFolder(this.path)}`);
  }

  /** Moves to the folder in which a command ended, given where it started. Returns notices for the model. */
  update(start: string, report: string): string[] {
    const end = report.split('\0').at(-2) ?? start;
    if (end === NO_FOLDER) {
      this.path = this.#workspace;
      return [`The command did not run, as it could not enter ${start}. The working folder is now ${this.path}.`];
    }
    if (!isAbsolute(end)) return [];
    const found = realFolder(this.#scratch.mapSandboxTmp(end));
    if (!found) return [this.#moveToExistingFolder(end)];
    // A command that did not change folder must not undo the `cd` of a command that ran at the same time.
    if (found === start) return [];
    this.path = found;
    return [`The working folder is now ${found}.`];
  }

  #moveToExistingFolder(missing: string): string {
    let nearest = isWithin(missing, this.#workspace) ? missing : this.#workspace;
    while (nearest !== this.#workspace && !realFolder(nearest)) nearest = dirname(nearest);
    this.path = nearest;
    return realFolder(nearest)
      ? `The folder ${missing} no longer exists. The working folder is now ${nearest}.`
      : `The workspace ${nearest} no longer exists. Restore it, or start again in another folder.`;
  }
}

export function realFolder(path: string): string | undefined {
  return attempt(() => (statSync(path).isDirectory() ? realpathSync.native(path) : undefined));
}
