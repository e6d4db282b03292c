import type { Confinement } from '@helve/core/guard';
import type { Environment, Repository } from '@helve/system';

export type SandboxMode = 'auto' | 'require' | 'off';

export type SandboxStatus =
  | { kind: 'on'; engine: 'bubblewrap' | 'sandbox-exec' }
  | { kind: 'off' }
  | { kind: 'unavailable'; reason: string; remedy: string };

export type SandboxedConfinement = Extract<Confinement, { sandboxed: true }>;

/** A confinement resolved against the current file system. All paths are real paths, and some may not exist. */
export interface SandboxPlan {
  /** The folders that the command works in, whether or not it may write to them. */
  folders: string[];
  writable: string[];
  /** Paths inside `writable` that must stay read-only. */
  readOnly: string[];
  /** Ancestors of read-only and hidden paths. They cannot be renamed, as that would bypass the protection. */
  pinned: string[];
  hidden: readonly string[];
  searched: readonly string[];
  copied: readonly string[];
  network: boolean;
  repositories: Repository[];
}

/** The arguments and file descriptors that start a program inside the sandbox. */
export interface CommandWrapper {
  /** The arguments to put before the program's own. */
  prefix: string[];
  /** The open files that `prefix` expects as descriptors 4 and up. */
  descriptors: number[];
}

/** Enforces a plan on one operating system. */
export interface SandboxBackend {
  readonly name: 'bubblewrap' | 'sandbox-exec';
  wrap(plan: SandboxPlan): Promise<CommandWrapper>;
  close(): Promise<void>;
}

export interface CommandOutcome {
  hasFailed: boolean;
  /** The command timed out, is still running, or left a process running. */
  keptRunning: boolean;
}

/** The sandbox as prepared for one command. */
export interface PreparedSandbox extends CommandWrapper {
  env: Environment;
  /** Call it after the command has ended. It removes forbidden files that the command created, and returns notices. */
  cleanUp(): string[];
  /** Returns an explanation if the sandbox probably caused a problem that the output shows. */
  hint(output: string, outcome: CommandOutcome): string | undefined;
}
