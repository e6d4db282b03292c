import type { Fetch, Files, ImageLimits, ImageType, Job, Jobs, Processes, Search } from '@helve/core';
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
  /** Further variables for shell commands only. */
  shellEnv?: Record<string, string>;
  /** Returns true for a further variable that commands must not see. */
  shouldHideVariable?(name: string, value: string): boolean;
  sandbox: SandboxMode;
  /** Folders besides the workspace that commands may write. The host runs no helper program from them. */
  writableFolders?: readonly string[];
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
  fetch: Fetch;
}

/** The part of the host that belongs to one agent: its working folder, and its record of the files it has read. */
export interface HostScope {
  /** A shell command's `cd` changes it. */
  readonly cwd: string;
  machineFor(guard: Guard): Machine;
  forgetFilesRead(): void;
}

export interface Host {
  /** Real paths, all three. */
  readonly workspace: string;
  readonly home: string;
  readonly tempDir: string;
  readonly inspector: Inspector;
  /** Where a path leads for sandboxed commands, which have a /tmp of their own. */
  mapSandboxTmp(path: string): string;
  /** The version of the bash that runs commands, if it is older than 4. The first call starts a process. */
  oldBashVersion(): string | undefined;
  /** Probed once. */
  sandboxStatus(): Promise<SandboxStatus>;
  /**
   * The working folder starts at `cwd`, which must be a real path. The default is the workspace. `onJobEnd` is called
   * when one of the scope's jobs ends without having been stopped.
   */
  createScope(cwd?: string, onJobEnd?: (job: Job) => void): HostScope;
  /** How many background jobs are running. */
  runningJobs(): number;
  /** The ports of background jobs that are bridged to the machine's loopback. */
  jobPorts(): number[];
  /** Ends every process and removes the temporary folder. The same happens if the program exits or is killed. */
  close(): Promise<void>;
}
