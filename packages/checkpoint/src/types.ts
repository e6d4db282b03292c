export interface CheckpointOptions {
  /** An absolute path with no symbolic links in it. */
  workspace: string;
  /** Chooses the workspace's store. The default is its path; give a lasting id to keep the history when it moves. */
  id?: string;
  /** Where the checkpoints of all workspaces are kept. Nothing is read or created until it is needed. */
  directory: string;
  /** More folders to record, as absolute paths. */
  addedFolders?: readonly string[];
  /** Patterns in the syntax of .gitignore, for more paths that a tool can make again and that need not be saved. */
  disposable?: readonly string[];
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
  /** A larger file is not stored. */
  fileBytes: number;
  /** Commands are not recorded in a workspace with more files and folders than this, not counting disposable ones. */
  treeEntries: number;
  /**
   * Commands are not recorded if the files of up to 1 MB total more than this. Larger files, and ignored ones,
   * each have a separate budget of a quarter of this.
   */
  treeBytes: number;
  /** An ignored folder that holds more than this is not saved. Nor is an untracked one that gains as much at once. */
  folderEntries: number;
  folderBytes: number;
  /** A workspace's oldest turns, undos and redos are deleted when their number or size exceeds these limits. */
  historyEntries: number;
  historyBytes: number;
  /** When all workspaces together exceed this size, the least recently used ones are deleted. */
  storeBytes: number;
  /** Turns and unused workspaces older than this are deleted. */
  days: number;
}

/** Records the changes of one tool call. It does no work until something is watched. */
export interface Recording {
  /** Records the workspace before a command that can write. Rejects if it could not. */
  watchTree(): Promise<void>;
  /**
   * After `watchTree`: real paths that contain all that is neither saved nor disposable. Undo can restore whatever a
   * command changes only if it cannot write to them.
   */
  unsavedPaths?(): readonly string[];
  /**
   * After `watchTree`: a command goes on running after this call, until `ended` resolves. What it removes or overwrites
   * in that time is recorded too.
   */
  watchBackground?(command: string, ended: Promise<unknown>): void;
  /** After `finish`: the sizes of the files that the call's commands removed, by path. */
  removedFiles?(): ReadonlyMap<string, number>;
  /** After `finish`: the files and links that the call changed, with paths as in `Restoration`. */
  changedFiles?(): readonly string[];
  /** Records one real path, ignored or not, before a file tool changes it. Rejects if it could not. */
  watchPath(path: string): Promise<void>;
  /** Stores the changes to the watched paths. Returns notices for the user, such as about a file that is too large. */
  finish(): Promise<string[]>;
}

export interface Restoration {
  /** False if there was nothing to do, or if it was refused or failed. Only a disk error can leave it unfinished. */
  ok: boolean;
  /** A report for the user: what was restored, what conflicted, and what undo does not cover. */
  message: string;
  /** The changed paths. They are relative to the workspace, or absolute in an added folder. */
  paths: string[];
}

export interface PastRestoration {
  kind: 'undo' | 'redo';
  /** The label of the turn. */
  label: string;
  paths: string[];
}

/** The paths that undo does not save. They are relative to the workspace, or absolute in an added folder. */
export interface Coverage {
  disposable: string[];
  /** They are too large, or cannot be read. */
  unsaved: string[];
}

export interface Checkpoints {
  /** Where the copies are kept. They include secrets, so commands must not be able to read it. */
  readonly directory?: string;
  /** The calls recorded from now on are undone together. A turn that changes nothing is skipped by undo. */
  beginTurn(turn: { label: string; conversation?: string; id?: string }): void;
  record(): Recording;
  /** `rest` restores the files that the last undo left because they might have been someone else's. */
  undo(options?: { force?: boolean; rest?: boolean }): Promise<Restoration>;
  redo(options?: { force?: boolean }): Promise<Restoration>;
  /** A unified diff of the last turn, or of all turns of one conversation. Undone turns are omitted. */
  diff(options?: { conversation?: string }): Promise<string>;
  /** Undos and redos after this time (ms), by any process, so that the model can be told of them. */
  restorationsSince(time: number): Promise<PastRestoration[]>;
  /** Lists what a checkpoint would leave out. It stores nothing, and rejects if the workspace exceeds a limit. */
  coverage?(): Promise<Coverage>;
  close(): Promise<void>;
}
