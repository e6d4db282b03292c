export interface CheckpointOptions {
  /** A real path. */
  workspace: string;
  /** Where the checkpoints of all workspaces are kept. Nothing is read or created until it is needed. */
  directory: string;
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
  /** False if there was nothing to do, or a conflict stopped it. Then nothing was changed. */
  ok: boolean;
  /** For the user: what was put back, what stood in the way, and what is not covered. */
  message: string;
  /** The paths that were changed, from the workspace. */
  paths: string[];
}

export interface Checkpoints {
  /** The calls recorded from now on are undone together. A turn that changes nothing leaves no trace. */
  beginTurn(turn: { label: string; conversation?: string }): void;
  record(): Recording;
  undo(options?: { force?: boolean }): Promise<Restoration>;
  redo(options?: { force?: boolean }): Promise<Restoration>;
  /** A unified diff of what the turns that are not undone changed: the last turn's, or all of one conversation's. */
  diff(options?: { conversation?: string }): Promise<string>;
  /** Undos and redos after this time (ms), by any process, so that the model can be told of them. */
  restorationsSince(time: number): Promise<{ kind: 'undo' | 'redo'; label: string; paths: string[] }[]>;
  close(): Promise<void>;
}
