export interface FileInfo {
  kind: 'file' | 'folder' | 'special';
  size: number;
  realPath: string;
}

/** Guarded access to files. Every failure is a ToolError that names the cause. */
export interface Files {
  /** Follows links. Undefined if nothing is there. */
  stat(path: string): Promise<FileInfo | undefined>;
  readBytes(path: string, range?: { offset?: number; length?: number }): Promise<Uint8Array>;
  /** The whole file, decoded. */
  readText(path: string): Promise<string>;
  /** Creates or replaces a file, and creates its folders. A crash or a full disk never loses the old content. */
  write(path: string, content: string | Uint8Array): Promise<void>;
}

export interface FileDiff {
  /** From the working folder, if the file is inside it. */
  path: string;
  /** A unified diff with `---` and `+++` headers. A very long one is cut, and ends in a `\` line that says so. */
  diff: string;
  /** Counts of lines, which are complete even if `diff` is cut. */
  added: number;
  removed: number;
}
