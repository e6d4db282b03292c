import type { Files, ImageLimits, ImageType, Jobs, Processes, Search } from '@helve/core';
import type { Guard, Inspector } from '@helve/core/guard';
import type { SandboxMode, SandboxStatus } from '@helve/sandbox';

/** Makes an image fit the limits. Node has no built-in way to do it, so it is passed in. */
export type ImageResizer = (
  image: Uint8Array,
  limits: ImageLimits,
) => Promise<{ bytes: Uint8Array; mediaType: ImageType }>;

export interface HostOptions {
  workspace: string;
  /** What commands inherit, less the agent's own credentials. */
  env: Record<string, string | undefined>;
  sandbox: SandboxMode;
  resizeImage?: ImageResizer;
  /** Where ripgrep is, for a program that ships its own. Called on the first search. */
  ripgrep?: () => string | Promise<string>;
}

/** What one call can reach. */
export interface Machine {
  files: Files;
  search: Search;
  processes: Processes;
  jobs: Jobs;
}

export interface Host {
  /** Real paths, all three. */
  readonly workspace: string;
  readonly home: string;
  readonly tempDir: string;
  /** The working folder, which follows the shell. */
  readonly cwd: string;
  readonly inspector: Inspector;
  /** Where a path leads for sandboxed commands, which have a /tmp of their own. */
  asInSandbox(path: string): string;
  /** Probed once. */
  sandboxStatus(): Promise<SandboxStatus>;
  machineFor(guard: Guard): Machine;
  /** How many background jobs are running. */
  runningJobs(): number;
  /** Ends every process and removes the temporary folder. The same happens if the program exits or is killed. */
  close(): Promise<void>;
}
