export const NAME = 'GitCommit';

export const DEFAULT_SETTINGS = {
  minMessageLength: 10,
  maxMessageLength: 5000,
  maxSubjectLength: 72,
  vagueSubjects: ['wip', 'fix', 'update', 'test', 'temp'],
  protectedBranches: ['main', 'master', 'production', 'release', 'prod'],
  maxFileBytes: 100 * 2 ** 20,
  timeoutMs: 600_000,
  signingTimeoutMs: 20_000,
};

/** How long to wait for another process's `index.lock`. The wait is longer after the commit, when giving up costs more. */
export const LOCK_WAIT_MS = { beforeCommit: 2000, afterCommit: 4000 };

/** The preview lists every file, and shows the diff of as many as fit. */
export const DIFF_LIMIT = { files: 500, fileBytes: 4 * 2 ** 20, totalBytes: 16 * 2 ** 20, characters: 500_000 };

export const INTERRUPTED = 'The call was interrupted. Nothing was committed or staged.';

/** How many items of a list the model is shown. The result's data contains all of them. */
export const MAX_LISTED_ITEMS = 50;

/** How many files a sentence names. */
export const MAX_NAMED_FILES = 5;
