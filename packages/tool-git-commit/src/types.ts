import { z } from 'zod';

/** Git would drop these characters, or read what follows them as another field. */
const identityPart = z.string().refine((text) => text.trim() && !/[<>\p{Cc}]/u.test(text), {
  error: 'must be one line of text, without < or >',
});

export const inputSchema = z.strictObject({
  message: z.string(),
  files: z
    .array(z.string().min(1))
    .min(1, { error: 'name at least one path, or leave files out to commit what is staged' })
    .optional()
    .describe('Literal paths of files or folders'),
  scope: z.enum(['mine', 'all']).optional(),
  amend: z.boolean().optional(),
  noVerify: z.boolean().optional().describe('Skip hooks'),
  author: z.strictObject({ name: identityPart, email: identityPart }).optional(),
});

const limit = z.int().positive().optional();

/** The settings, given under `gitCommit` in Helve's settings or to `createGitCommitTool`. */
export const gitCommitSettingsSchema = z.strictObject({
  /** In display columns, so that a short Chinese subject passes. */
  minMessageLength: z.int().nonnegative().optional(),
  maxMessageLength: limit,
  maxSubjectLength: limit,
  /** A subject made of these words alone is refused. */
  vagueSubjects: z.array(z.string().min(1)).optional(),
  /** Committing to one needs `GitCommit(branch:NAME)`. A `*` matches any text. */
  protectedBranches: z.array(z.string().min(1)).optional(),
  /** A larger file is not scanned for secrets, so it needs the user's explicit approval. */
  maxFileBytes: limit,
  /** The time limit for `git commit`, including its hooks. */
  timeoutMs: limit,
  /** The time limit for the trial signature that precedes a signed commit. */
  signingTimeoutMs: limit,
});

export type GitCommitInput = z.infer<typeof inputSchema>;
export type GitCommitSettings = z.infer<typeof gitCommitSettingsSchema>;
export type CommitSettings = Required<GitCommitSettings>;

/** One call's input, together with the effective settings. */
export type CommitRequest = GitCommitInput & { settings: CommitSettings };

export interface Author {
  name: string;
  email: string;
}

export interface ChangedFile {
  /** Relative to the repository root. */
  path: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** The previous path of a renamed file. */
  oldPath?: string;
  /** Absent for a binary or very large file. */
  lines?: { added: number; removed: number };
}

/** Something that should probably not be committed. It never contains the secret itself. */
export interface Finding {
  /** Absent if the finding is in the commit message. */
  path?: string;
  /** Absent if the finding applies to the whole file. */
  line?: number;
  /** What was found, such as "a private key". */
  what: string;
}

/** A git operation that is in progress. */
export type Operation = 'merge' | 'cherry-pick' | 'revert' | 'rebase';

/** What the user approves. The warnings are in the preview's own `warnings`. */
export interface GitCommitPreview {
  /** Secrets are masked here and in `diff`. */
  message: string;
  /** Null on a detached HEAD. */
  branch: string | null;
  author: Author;
  /** For an amend, this includes the changes of the amended commit. */
  files: ChangedFile[];
  /** A unified diff of `files`, as git prints it. */
  diff: string;
  /** False if the diff was truncated, or omits a large or secret file. */
  isDiffComplete: boolean;
  /** Set if the commit includes changes that the conversation did not make. */
  byOthers?: {
    /** The authors of some of the files are not known, as for one that is too large to record. */
    isUncertain?: boolean;
    paths: string[];
    /** Those changes, as indexes into `diff.split('\n')`. */
    diffLines: number[];
  };
  /** The commit that an amend replaces. */
  amends?: { shortHash: string; subject: string };
  operation?: Operation;
  findings: Finding[];
}

/** The commit that was made, read back from git. */
export interface GitCommitData {
  hash: string;
  shortHash: string;
  /** Null on a detached HEAD. */
  branch: string | null;
  subject: string;
  author: Author;
  files: ChangedFile[];
  /** The hash of the commit that this one replaced. */
  amended?: string;
  /** How the commit differs from what was approved, because a hook changed it. */
  hookChanges: ChangedFile[];
  /** Further information for the reader, one sentence per item. */
  notices: string[];
}
