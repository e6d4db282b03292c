/** Lines of the file on disk, counted from 1. If `count` is 0, lines were removed just before `start`. */
export interface LineRange {
  start: number;
  count: number;
}

/** How a file differs from a base, by author. `otherLines` are the differences that are not certainly the author's. */
export type OwnContent = { otherLines: LineRange[] } & (
  | {
      kind: 'separated';
      /** The base with only the author's changes. Undefined means that the file does not exist. */
      content: Uint8Array | undefined;
      hasOwn: boolean;
      /** For a file that the author removed, it says whether the file held others' changes then. */
      hasOthers: boolean;
      /** Whether the author set the file's present type and executable bit. */
      isModeOwn: boolean;
    }
  /** The author and someone else have both changed `lines`. */
  | { kind: 'inseparable'; lines: LineRange[] }
  /** It holds a change that was made while a job or another agent's command ran, and that may not be the author's. */
  | { kind: 'uncertain' }
);

/** Who changed what, as the runtime's checkpoints recorded it. Listed paths in the workspace are relative to it. */
export interface Changes {
  /** The id of the conversation that made this call. Without checkpoints, or outside a conversation, there is none. */
  readonly conversation: string | undefined;
  /** The files that this call has created, changed or removed so far. */
  byThisCall(): Promise<string[]>;
  /** The files that the conversation has changed in any turn that is not undone. */
  byConversation(): Promise<string[]>;
  /**
   * Applies the conversation's changes of a file to `base`, another version of it (undefined for no file), and compares
   * the result with the disk. A link's content is its target. It returns undefined if there is no conversation, or if
   * the file is too large, hidden or not recorded.
   */
  ownContent(path: string, base: Uint8Array | undefined): Promise<OwnContent | undefined>;
  /**
   * The absolute path that the conversation moved or copied a file from, or undefined if it did neither. The lines keep
   * their authors, so that file's earlier version is the `base` to give `ownContent`.
   */
  originOf(path: string): Promise<string | undefined>;
}
