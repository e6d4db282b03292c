export interface SearchScope {
  /** A folder, or one file. */
  path: string;
  /**
   * Without a slash it matches names at any depth; with one, paths from the folder. `!` in front excludes.
   * One that is absolute or starts with `../` moves the search, which is then judged like any other access.
   */
  glob?: string;
  /** One of ripgrep's file types, such as `ts` or `rust`. */
  type?: string;
  /** How many results to skip. */
  offset?: number;
  limit: number;
}

export interface TextQuery extends SearchScope {
  /** A regular expression in ripgrep's syntax. */
  pattern: string;
  ignoreCase?: boolean;
  /** A match may span lines, and `.` matches a line break. */
  multiline?: boolean;
}

/** A matching line. A long line is cut down to the part around its match. */
export interface LineMatch {
  path: string;
  line: number;
  text: string;
  /** The neighbouring lines. One that lies near two matches is given once. */
  before: string[];
  after: string[];
}

export interface SearchCoverage {
  /** Some files or folders could not be read, so there may be more. */
  hasUnreadable: boolean;
  /** The binary files that match. They are left out of the results. */
  binaryMatches?: string[];
}

/**
 * Guarded search of a folder's tree. It respects ignore files, except for files that git tracks. It follows no link,
 * and leaves out `.git`, secret and denied files. Paths are real and absolute, and come in a stable order. `total` covers all pages.
 */
export interface Search {
  /** Files by name. `containing` is a hint: files that cannot contain that text may be left out. */
  files(query: SearchScope & { containing?: string }): Promise<SearchCoverage & { paths: string[]; total: number }>;
  /** Text files that hold a match. */
  filesMatching(query: TextQuery): Promise<SearchCoverage & { paths: string[]; total: number }>;
  /** How many lines match in each file that has any. `sum` covers all pages. */
  counts(
    query: TextQuery,
  ): Promise<SearchCoverage & { files: { path: string; count: number }[]; total: number; sum: number }>;
  /** Matching lines, with as many neighbours as asked for. A very large page ends early. */
  lines(
    query: TextQuery & { before?: number; after?: number },
  ): Promise<SearchCoverage & { matches: LineMatch[]; hasMore: boolean }>;
}
