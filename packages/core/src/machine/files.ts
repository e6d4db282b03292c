import type { ImageType } from '../result.ts';

export interface FileInfo {
  /** For messages: relative to the working folder, if the file is inside it. */
  path: string;
  realPath: string;
  kind: 'file' | 'folder' | 'special';
  size: number;
}

export interface FolderEntry {
  name: string;
  kind: FileInfo['kind'] | 'link';
}

export interface TextEncoding {
  name: string;
  /** `known` from a BOM, valid UTF-8 or an encoding that the caller named. Only ASCII can be added to a file that is `uncertain`. */
  certainty: 'known' | 'guessed' | 'uncertain';
}

export interface LineQuery {
  /** The first line, from 1. */
  offset: number;
  limit: number;
  /** A longer line is cut. */
  maxLineLength: number;
  /** The page ends before it is longer than this. Each line is counted as ten characters longer, for its number. */
  maxLength: number;
  /** Overrides detection. A file whose encoding is not `known` is edited in this one afterwards. */
  encoding?: string;
  /** Replaces each long run of base64 with a short marker, before the line is measured. */
  foldBase64?: boolean;
}

export interface LinePage {
  /** Without their line ends. A line that was cut has `fullSize`, in bytes. `isFolded` marks folded base64. */
  lines: { text: string; fullSize?: number; isFolded?: boolean }[];
  hasMore: boolean;
  /** Absent if the file is too large to count, and its end was not reached. */
  totalLines?: number;
  encoding: TextEncoding;
}

export interface ImageLimits {
  /** In pixels. */
  maxEdge: number;
  maxBytes: number;
}

export interface ImageFile {
  bytes: Uint8Array;
  mediaType: ImageType;
  width: number;
  height: number;
  /** The size on disk, if it had to be shrunk. */
  original?: { width: number; height: number };
}

/** Puts `text` in place of `file.text.slice(start, end)`. */
export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

export interface FileDiff {
  /** Relative to the working folder, if the file is inside it. */
  path: string;
  /** A unified diff with `---` and `+++` headers. A very long one is cut, and ends in a `\` line that says so. */
  diff: string;
  /** Counts of lines, which are complete even if `diff` is cut. */
  added: number;
  removed: number;
  /** For whoever approves the change: says what `diff` leaves out of it, if anything. */
  warning?: string;
}

/** A change that is planned. Nothing is written until it is given to `files.apply`. */
export interface FileChange {
  readonly realPath: string;
  /** The file would have the same bytes as before. */
  readonly isEmpty: boolean;
  /** A problem that the model and the user should be told about, such as JSON that would no longer parse. */
  readonly notice?: string;
  diff(): Promise<FileDiff>;
}

/** A text file as it was when it was opened. New text takes its encoding and line ends, or is refused. */
export interface TextFile extends Pick<FileInfo, 'path' | 'realPath' | 'size'> {
  /** Decoded, without a BOM, and with every line end as `\n`. */
  readonly text: string;
  readonly encoding: TextEncoding;
  /** How much of this content the model knows, from `readLines` and from its own changes. `wasCut` means that it saw only the start of that line. */
  seen(): { kind: 'all' | 'none' | 'outdated' } | { kind: 'part'; firstUnseenLine: number; wasCut?: boolean };
  /** The edits must be in order, and must not overlap. No byte outside them changes. Breaking a valid notebook is refused. */
  edit(edits: readonly TextEdit[]): Promise<FileChange>;
}

/**
 * Guarded access to files. Every failure is a ToolError that names the cause, and similar names if the file is missing.
 *
 * @example
 * const file = await context.files.openText('notes.txt');
 * if (file) await context.files.apply([await file.edit([{ start: 0, end: 0, text: 'Title\n' }])]);
 */
export interface Files {
  /** Follows links. Undefined if nothing is there. */
  stat(path: string): Promise<FileInfo | undefined>;
  /** As `stat`, for something that must be there. */
  find(path: string): Promise<FileInfo>;
  /** A folder's entries, by name. */
  list(path: string): Promise<FolderEntry[]>;
  readBytes(path: string, range?: { offset?: number; length?: number }): Promise<Uint8Array>;
  /** The whole file, decoded. */
  readText(path: string): Promise<string>;
  /** A page to show the model, in constant memory. Its lines are recorded as seen. Undefined if the file is binary. */
  readLines(path: string, query: LineQuery): Promise<LinePage | undefined>;
  /** A valid image within the limits. Undefined if the content is not PNG, JPEG, GIF or WebP. */
  readImage(path: string, limits: ImageLimits): Promise<ImageFile | undefined>;
  /** Undefined if the file is binary. */
  openText(path: string): Promise<TextFile | undefined>;
  /** Plans a new UTF-8 file, and its folders. */
  create(path: string, text: string): Promise<FileChange>;
  /**
   * Makes all of the changes or none, and only if each file still has the bytes that its change was planned on.
   * Mode, owner and links survive. A crash or a full disk never loses the old content.
   */
  apply(changes: readonly FileChange[]): Promise<void>;
  /** Creates or replaces a file with exactly this content, as safely as `apply`. */
  write(path: string, content: string | Uint8Array): Promise<void>;
}
