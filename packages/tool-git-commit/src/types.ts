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
  amend: z.boolean().optional(),
  noVerify: z.boolean().optional().describe('Skip hooks'),
  author: z.strictObject({ name: identityPart, email: identityPart }).optional(),
});

const limit = z.int().positive().optional();

/** What can be set, under `gitCommit` in Helve's settings or through `createGitCommitTool`. */
export const gitCommitSettingsSchema = z.strictObject({
  /** In display columns, so that a short Chinese subject passes. */
  minMessageLength: z.int().nonnegative().optional(),
  maxMessageLength: limit,
  maxSubjectLength: limit,
  /** A subject made of these words alone is refused. */
  vagueSubjects: z.array(z.string().min(1)).optional(),
  /** Committing to one needs `GitCommit(branch:NAME)`. A `*` matches any text. */
  protectedBranches: z.array(z.string().min(1)).optional(),
  /** A larger file is not scanned for secrets, so only the user can let it through. */
  maxFileBytes: limit,
  /** For `git commit`, hooks included. */
  timeoutMs: limit,
  /** For the trial signature that precedes a signed commit. */
  signingTimeoutMs: limit,
});

export type GitCommitInput = z.infer<typeof inputSchema>;
export type GitCommitSettings = z.infer<typeof gitCommitSettingsSchema>;
export type Settings = Required<GitCommitSettings>;

/** One call's input, with the settings in force. */
export type Request = GitCommitInput & { settings: Settings };

export interface Author {
  name: string;
  email: string;
}

export interface ChangedFile {
  /** From the repository's root. */
  path: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Where a renamed file was. */
  oldPath?: string;
  /** Absent for a binary or very large file. */
  lines?: { added: number; removed: number };
}

/** Something that should probably not be committed. It never holds the secret itself. */
export interface Finding {
  /** Absent when it is in the commit message. */
  path?: string;
  /** Absent when it is the file as a whole. */
  line?: number;
  /** What was found, such as "a private key". */
  what: string;
}

/** What git is in the middle of. */
export type Operation = 'merge' | 'cherry-pick' | 'revert' | 'rebase';

/** What the user approves. The warnings are in the preview's own `warnings`. */
export interface GitCommitPreview {
  /** With any secret masked, as in `diff`. */
  message: string;
  /** Null on a detached HEAD. */
  branch: string | null;
  author: Author;
  /** For an amend, all that the new commit will hold. */
  files: ChangedFile[];
  /** A unified diff of `files`, as git prints it. */
  diff: string;
  /** False if the diff was cut, or leaves out a file that is large or secret. */
  isDiffComplete: boolean;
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
  /** What else the reader should know, a sentence each. */
  notices: string[];
}
