export interface CheckpointOptions {
  /** A real path. */
  workspace: string;
  /** Where the checkpoints of all workspaces are kept. Nothing is read or created until it is needed. */
  directory: string;
  /** Folders that are never recorded, even inside the workspace, such as the program's own data. */
  exclude?: readonly string[];
  /**
   * Folders besides the workspace that commands may write. Git is never run from them. If this is omitted, git is run
   * only from a system folder such as /usr/bin.
   */
  writableFolders?: readonly string[];
  limits?: Partial<CheckpointLimits>;
}

export interface CheckpointLimits {
  /** A larger file is not kept. */
  fileBytes: number;
  /** A workspace with more files and folders than this, ignored ones aside, is not watched for commands. */
  treeEntries: number;
  /** Nor is one whose files of up to 1 MB add up to more. Larger files get a quarter as much again. */
  treeBytes: number;
  /** The oldest of a workspace's turns, undos and redos go when there are more, or they take more room. */
  historyEntries: number;
  historyBytes: number;
  /** The workspaces used least lately go when all of them take more. */
  storeBytes: number;
  /** Whatever is older goes. */
  days: number;
}

/** One call's record. It costs nothing until something is watched. */
export interface Recording {
  /** Records the workspace before a command that can write. Rejects if it could not. */
  watchTree(): Promise<void>;
  /** Records one real path, ignored or not, before a file tool changes it. Rejects if it could not. */
  watchPath(path: string): Promise<void>;
  /** Stores what changed among the watched. Gives what the user should know, such as a file too large to keep. */
  finish(): Promise<string[]>;
}

export interface Restoration {
  /** False if there was nothing to do, or something stopped it. Only a failing disk stops it part way. */
  ok: boolean;
  /** For the user: what was put back, what stood in the way, and what is not covered. */
  message: string;
  /** The paths that were changed, from the workspace. */
  paths: string[];
}

export interface PastRestoration {
  kind: 'undo' | 'redo';
  /** Of the turn. */
  label: string;
  paths: string[];
}

export interface Checkpoints {
  /** The calls recorded from now on are undone together. A turn that changes nothing leaves no trace. */
  beginTurn(turn: { label: string; conversation?: string; id?: string }): void;
  record(): Recording;
  undo(options?: { force?: boolean }): Promise<Restoration>;
  redo(options?: { force?: boolean }): Promise<Restoration>;
  /** A unified diff of what the turns that are not undone changed: the last turn's, or all of one conversation's. */
  diff(options?: { conversation?: string }): Promise<string>;
  /** Undos and redos after this time (ms), by any process, so that the model can be told of them. */
  restorationsSince(time: number): Promise<PastRestoration[]>;
  close(): Promise<void>;
}
