/** Guarded search of a folder's tree. It respects ignore files, and leaves out `.git`, secret and denied files. */
export interface Search {
  /** Absolute paths of the files under `path` that match the glob, in a stable order. */
  files(query: { glob: string; path: string; limit: number }): Promise<{ paths: string[]; total: number }>;
}
