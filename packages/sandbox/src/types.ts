import type { Confinement } from '@helve/core/guard';
import type { Environment, Repository } from '@helve/system';

export type SandboxMode = 'auto' | 'require' | 'off';

export type SandboxStatus =
  | { kind: 'on'; engine: 'bubblewrap' | 'sandbox-exec' }
  | { kind: 'off' }
  | { kind: 'unavailable'; reason: string; remedy: string };

export type Sandboxed = Extract<Confinement, { sandboxed: true }>;

/** A confinement worked out against the machine as it is now. All paths are real, and some may not exist. */
export interface SandboxPlan {
  /** What the command works in, whether or not it may write there. */
  folders: string[];
  writable: string[];
  /** Exceptions inside `writable`. */
  readOnly: string[];
  /** Folders above those exceptions. Renaming one would get round them. */
  pinned: string[];
  hidden: readonly string[];
  searched: readonly string[];
  copied: readonly string[];
  network: boolean;
  repositories: Repository[];
}

/** What puts a process into the sandbox. */
export interface CommandWrapper {
  /** Goes before the process's own arguments. */
  prefix: string[];
  /** Open files that `prefix` expects, from number 4 on. */
  descriptors: number[];
}

/** One operating system's way to enforce a plan. */
export interface SandboxBackend {
  readonly name: 'bubblewrap' | 'sandbox-exec';
  enter(plan: SandboxPlan): Promise<CommandWrapper>;
  close(): Promise<void>;
}

export interface Outcome {
  hasFailed: boolean;
  /** It did not end by itself, or left something running. */
  keptRunning: boolean;
}

/** One command's way into its confinement. */
export interface PreparedSandbox extends CommandWrapper {
  env: Environment;
  /** Call it when the command has ended. Removes what it should not have made, and says so. */
  sweep(): string[];
  /** Why the sandbox is the likely cause of trouble that the output shows, if it is. */
  hint(output: string, outcome: Outcome): string | undefined;
}
