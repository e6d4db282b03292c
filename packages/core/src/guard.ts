// What the packages that guard a call share. Tools do not use it, and it may change in any release.
import type { Effect } from './effect.ts';

/** Whether `path` is `folder` or is inside it. Both must be absolute and normalised, or both relative. */
export const isWithin = (path: string, folder: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');

export const isInAny = (path: string, folders: readonly string[]): boolean =>
  folders.some((folder) => isWithin(path, folder));

/** Replaces a leading `~` with the home folder. `~name` is left as it is. */
export const expandHome = (path: string, home: string): string => path.replace(/^~(?=\/|$)/, () => home);

/** Where a command may run. All paths are real. */
export type Confinement =
  | { sandboxed: false }
  | {
      sandboxed: true;
      /** The workspace, added folders and extra writable paths. The host adds git's folder and the temporary one. */
      folders: readonly string[];
      /** False for a command that runs unasked because it only reads: nothing but the temporary folder is writable. */
      writable: boolean;
      /** It would be writable in another mode. This only serves to explain the result. */
      isLimitedByPlanMode?: boolean;
      /** It must reach no server, not even an earlier job's. This holds for a command that only reads too. */
      isInPlanMode?: boolean;
      /** Files and folders that it must not read. Some may not exist. */
      hidden: readonly string[];
      /** The hidden paths that a rule denies. The others hold credentials, and may be shown without them. */
      denied?: readonly string[];
      /** The words of each simple command in a shell line, without wrappers. They only serve to explain the result. */
      commands?: readonly (readonly string[])[];
      /** Folders that it searches. What is hidden in them is skipped without an error. */
      searched?: readonly string[];
      /** Folders that it copies. What is hidden in them gives an error, so that no copy contains a placeholder. */
      copied?: readonly string[];
      /** Whether it uses the machine's own network, with no restriction. */
      network: boolean;
      /** Without `network`, this judges its connections. With neither, it has no proxy and no bridged port. */
      proxy?: NetworkGate;
      /** What undo could not restore, and the command must therefore not change. */
      unsaved?: UnsavedPaths;
    };

export interface UnsavedPaths {
  paths: readonly string[];
  /** Called if the command seems to have failed because they are read-only. Returns what the model can do about it. */
  onBlocked(): string;
}

/** `host` is a name or an IP address. */
export interface Destination {
  host: string;
  port: number;
}

/** `reason` is a clause, such as "it is not a valid host name". `pattern` is what the user would be allowing. */
export type ConnectionVerdict =
  { decision: 'allow' } | { decision: 'deny'; reason: string } | { decision: 'ask'; pattern: string };

/** Decides which connections the sandbox's proxy makes for one command. */
export interface NetworkGate {
  /** Every connection is refused, so the proxy serves only to name the hosts. */
  readonly isClosed: boolean;
  /** The ports of the machine's loopback that are bridged into the sandbox. */
  readonly localPorts: readonly number[];
  /** Whether the ports that a background job listens on are bridged out. */
  readonly bridgesJobPorts: boolean;
  judge(destination: Destination): ConnectionVerdict;
  /** Resolves with the reason for a refusal, or with undefined if the user approves. It never rejects. */
  ask(
    destination: Destination,
    question: { pattern: string; job?: string; signal: AbortSignal },
  ): Promise<string | undefined>;
  /** Says why a resolved address is refused, if it is. `approved` is the pattern that the user approved. */
  addressProblem(address: Destination, approved?: string): string | undefined;
}

/** How a URL may be fetched. */
export interface FetchPermit {
  /** The URL to request. `http` may have become `https`. */
  url: URL;
  /** Says why an address that the host resolved to is refused, if it is. */
  addressProblem(address: string): string | undefined;
}

export type PathEffect = Extract<Effect, { path: string }>;
export type CommandEffect = Extract<Effect, { kind: 'exec' | 'shell' }>;

/** One call's guard. The host consults it before each access; it asks the user if necessary, and throws a ToolError to refuse. */
export interface Guard {
  readonly signal: AbortSignal;
  /** Resolves links, and returns the real path that was authorized. For a write, the old content is checkpointed first. */
  authorizePath(effect: PathEffect): Promise<string>;
  authorizeCommand(effect: CommandEffect): Promise<Confinement>;
  authorizeFetch(url: URL, redirectedFrom?: URL): Promise<FetchPermit>;
  /** The last step before an authorized command runs: if it can write, the workspace is checkpointed. */
  beforeCommand(confinement: Confinement): Promise<void>;
  /** After `beforeCommand`: the paths to make read-only for this command, if there are any. */
  unsavedPaths?(): UnsavedPaths | undefined;
  /** Reports a job, or a command that has left a process running, so that its later changes are recorded too. */
  onBackground?(command: string, ended: Promise<unknown>): void;
  /** Whether a search must leave out the file at this real path. */
  isHidden(path: string): boolean;
}

/** Read-only access to the machine, for the policy. */
export interface Inspector {
  /** Resolves `path` from `cwd` as the system would, for a file that does not exist yet too. */
  realPath(path: string, cwd: string): string;
  /** Follows links. Undefined if nothing is there. */
  kindOf(path: string): 'file' | 'folder' | 'special' | undefined;
  /** A folder's entries; none if it cannot be read. */
  entries(folder: string): { name: string; isFolder: boolean; isLink: boolean }[];
  /** What a read-only git command prints, with no hook, filter or pager run. Undefined if it fails. */
  git(args: readonly string[], cwd: string): Promise<string | undefined>;
}
