import type { Confinement, UnsavedPaths } from '@helve/core/guard';
import type { Environment, Repository } from '@helve/system';
import type { CommandNetwork } from './network/command-network.ts';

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
  /** The proxy may make connections for the command. */
  usesProxy?: boolean;
  /** The command would be able to write in another mode. */
  isLimitedByPlanMode?: boolean;
  isInPlanMode?: boolean;
  /** If the command is a background job, the user can reach its ports. */
  bridgesJobPorts?: boolean;
  /** The command gets a loopback interface of its own, because the shared one has ports that it may not reach. */
  hasOwnLoopback?: boolean;
  repositories: Repository[];
  /** These are in `readOnly` too. */
  unsaved?: UnsavedPaths;
  /** The words of each simple command in the line. */
  commands?: SandboxedConfinement['commands'];
  toolFolders?: ToolFolderPlan;
  settingsCopies?: SettingsCopy[];
}

/** A hidden file's copy without the secrets, which commands read in its place. */
export interface SettingsCopy {
  original: string;
  copy: string;
  /** Points the tool to the copy where the copy cannot be mounted over the file. */
  variable?: string;
  /** The tool does not start if it cannot read the file. */
  isRequired?: boolean;
}

export interface OverlayRequest {
  /** The user's folder. */
  target: string;
  /** The folder that stores what commands write there. */
  layer: string;
}

export interface Overlay extends OverlayRequest {
  /** Where the combination of the two is mounted. */
  source: string;
}

/** How one command gets cache, config and data folders that it can write. */
export interface ToolFolderPlan {
  /** The folder that holds every project's store. Commands cannot see into it, except for `plain`. */
  stores: string;
  overlays: Overlay[];
  /** Paths inside the overlays at which commands see the user's real files, and cannot write. */
  readOnly: string[];
  /** The writable folders that `variables` point to. */
  plain: string[];
  variables: Environment;
}

/** The arguments and file descriptors that start a program inside the sandbox. */
export interface CommandWrapper {
  /** The arguments to put before the program's own. */
  prefix: string[];
  /** The open files that `prefix` expects as descriptors 4 and up. */
  descriptors: number[];
  /** The running processes in the sandbox that have lost their parent since this was prepared, such as daemons. */
  newOrphans?(): number[];
}

/** The network namespace that sandboxed commands share. */
export interface NetworkNamespace {
  /** A process in it. */
  pid: number;
  /** The arguments that start a program in it, and in no other part of the sandbox. */
  enter: string[];
}

/** Enforces a plan on one operating system. */
export interface SandboxBackend {
  readonly name: 'bubblewrap' | 'sandbox-exec';
  /** Undefined if commands use the machine's loopback. It is replaced if the sandbox has to start again. */
  readonly networkNamespace?: NetworkNamespace;
  wrap(plan: SandboxPlan): Promise<CommandWrapper>;
  /** Returns the overlays that could be mounted. Every call must pass the same requests. */
  mountOverlays?(requests: OverlayRequest[]): Promise<Overlay[]>;
  /** Says what to do if the system refuses to start the sandbox. */
  remedy?(): string;
  afterCommand?(): void;
  beforeUnsandboxedCommand?(): Promise<void>;
  close(): Promise<void>;
}

export interface CommandOutcome {
  hasFailed: boolean;
  /** The command timed out, is still running, or left a process running. */
  keptRunning: boolean;
  isJob?: boolean;
}

/** The proxy and the bridges as prepared for one command. */
export interface PreparedNetwork {
  command: CommandNetwork;
  env: Environment;
  /** Names the job in the command's questions, and bridges out the ports that its processes listen on. */
  runAsJob(id: string, processes: () => number[]): void;
  /** Looks for new ports now, instead of at the next interval. */
  updateJobPorts(): Promise<void>;
}

/** The sandbox as prepared for one command. */
export interface PreparedSandbox extends CommandWrapper {
  env: Environment;
  network?: PreparedNetwork;
  /** Call it after the command has ended. It removes forbidden files that the command created, and returns notices. */
  cleanUp(): string[];
  /** Returns an explanation if the sandbox probably caused a problem that the output shows. */
  hint(output: string, outcome: CommandOutcome): string | undefined;
}
