import type { OwnContent } from '@helve/core';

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

/** A conversation, as the author of the changes that its turns made. */
export interface Author {
  conversation: string;
  /** For a fork: it is also the author of what these conversations began before a time (ms). */
  ancestors?: readonly { conversation: string; before: number }[];
}

export interface ChangedFile {
  /** Relative to the workspace, or absolute in an added folder. */
  path: string;
  /** The change may be someone else's. */
  isUncertain: boolean;
  /** The author's changes that are still in the file. Call it again after a revert. */
  diff(): Promise<FileDiff>;
}

export interface FileDiff {
  status: 'added' | 'removed' | 'modified' | 'unchanged';
  /** The numbers of lines. */
  added: number;
  removed: number;
  readonly hunks: Hunk[];
  /** What the hunks do not show, such as a change of mode, or why there are none. */
  note?: string;
  /** Takes back the hunk with this index, or all of the file's changes. A redo brings them back. */
  revert(options?: { hunk?: number; force?: boolean }): Promise<Restoration>;
}

export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  /** Each starts with a space, `+` or `-`, and has no line ending. */
  lines: string[];
}

export interface ChangesOptions {
  author: Author;
  /** Only the last turn that changed something. */
  lastTurn?: boolean;
  /** Only the turn with this id. */
  turn?: string;
}

export interface RestoreOptions {
  /** Considers only this conversation's turns. The default is the turn that changed something last. */
  author?: Author;
  /** Overwrites other work in the same lines. That work is saved first. */
  force?: boolean;
  /** Returns the result, and changes nothing. */
  dryRun?: boolean;
}

export interface UndoOptions extends RestoreOptions {
  /** Files or folders to leave as they are, in the form that `Restoration` gives them. */
  keep?: readonly string[];
  /** Restores the files that the last undo left because they might have been someone else's. */
  rest?: boolean;
}

export interface RewindOptions extends Omit<UndoOptions, 'rest'> {
  author: Author;
  /** The author's turns that began at this time (ms) or later are undone. */
  startedAt: number;
}

/** Records the changes of one tool call. It does no work until something is watched. */
export interface Recording {
  /** @internal */
  readonly conversation?: string;
  /**
   * Records the workspace before a command that can write. Rejects if it could not. The command's text shows
   * which of the changed files it names.
   */
  watchTree(command?: string): Promise<void>;
  /**
   * After `watchTree`: real paths that contain all that is neither saved nor disposable. Undo can restore whatever a
   * command changes only if it cannot write to them.
   * @internal
   */
  unsavedPaths?(): readonly string[];
  /**
   * Says that this call's commands cannot write to those paths, so `finish` need not search them for changes.
   * @internal
   */
  noteUnsavedReadOnly?(): void;
  /**
   * After `watchTree`: a command goes on running after this call, until `ended` resolves. What it removes or overwrites
   * in that time is recorded too.
   * @internal
   */
  watchBackground?(command: string, ended: Promise<unknown>): void;
  /** @internal After `finish`: the sizes of the files that the call's commands removed, by path. */
  removedFiles?(): ReadonlyMap<string, number>;
  /** @internal After `finish`: the files and links that the call changed, with paths as in `Restoration`. */
  changedFiles?(): readonly string[];
  /** @internal The files and links that the conversation has changed in any turn that is not undone. */
  conversationFiles?(): Promise<string[]>;
  /**
   * Separates this conversation's changes to the file at a real path from everyone else's. `base` is the content to
   * compare with, or undefined for no file. It returns undefined if the turn has no conversation or the path is not a
   * file or link that is recorded.
   * @internal
   */
  ownContent?(path: string, base: Uint8Array | undefined): Promise<OwnContent | undefined>;
  /** @internal The real path that the conversation moved or copied this file from, or else its own. */
  originOf?(path: string): Promise<string>;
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
  /** The files that changed while a command ran that did not name them. The user may have saved them. */
  unnamed?: string[];
  /** If it was refused because of other work: a line for each place, with the reason. `force` overwrites them. */
  conflicts?: string[];
  /** @internal In a dry run: when the turn last changed something (ms). */
  changedAt?: number;
  /** @internal In a dry run: whether it reverses a rewind. */
  isRewind?: boolean;
}

export interface PastRestoration {
  kind: 'undo' | 'redo';
  /** The label of the turn. */
  label: string;
  paths: string[];
  /** It reverted one hunk or file, and not a whole turn. */
  isPartial?: boolean;
  /** It covered that turn and all later ones. */
  isRewind?: boolean;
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
  beginTurn(turn: { label: string; id?: string } & Partial<Author>): void;
  record(): Recording;
  undo(options?: UndoOptions): Promise<Restoration>;
  redo(options?: RestoreOptions): Promise<Restoration>;
  /** Undoes several turns at once, or none if one has a conflict. One redo brings them all back. */
  rewind?(options: RewindOptions): Promise<Restoration>;
  /** @internal The files that a conversation has changed, sorted by path. Undone turns are omitted. */
  changes?(options: ChangesOptions): Promise<ChangedFile[]>;
  /** A unified diff of the last turn, or of all turns of one conversation. Undone turns are omitted. */
  diff(options?: { conversation?: string }): Promise<string>;
  /** Undos and redos after this time (ms), by any process, so that the model can be told of them. With an author, only its own. */
  restorationsSince(time: number, author?: Author): Promise<PastRestoration[]>;
  /**
   * Lists what a checkpoint would leave out. It stores nothing, and rejects if the workspace exceeds a limit.
   * @internal
   */
  coverage?(): Promise<Coverage>;
  close(): Promise<void>;
}
