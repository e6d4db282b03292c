import path from 'node:path';
import { type ToolContext, ToolError } from '@helve/core';
import type { Author, Operation } from '../types.ts';
import { Git } from './git.ts';

export interface Commit {
  hash: string;
  shortHash: string;
  tree: string;
  parents: string[];
  author: Author;
  subject: string;
  message: string;
}

interface Head {
  /** Null when HEAD is detached. */
  branch: string | null;
  /** Absent before the first commit. */
  commit?: Commit;
}

export interface Repository {
  /** Runs in `root`. */
  git: Git;
  root: string;
  /** The working folder, relative to `root`. */
  prefix: string;
  gitDir: string;
  objectsDir: string;
  head: Head;
}

/** Opens the repository that contains the working folder. The unused parameter lets `context.once` call it. */
export async function openRepository(_: unknown, { processes, cwd }: ToolContext): Promise<Repository> {
  const here = new Git(processes);
  const queries = ['--show-toplevel', '--show-prefix', '--absolute-git-dir', '--git-path', 'objects'];
  const { ok, stdout, stderr } = await here.attempt(['rev-parse', ...queries]);
  if (!ok) throw new ToolError(`There is no git working tree to commit in at ${cwd}. Move into one.\n${stderr}`);
  const [root = '', prefix = '', gitDir = '', objects = ''] = stdout.toString().split('\n');
  const git = here.with({ cwd: root });
  return { git, root, prefix, gitDir, objectsDir: path.resolve(root, prefix, objects), head: await readHead(git) };
}

export async function readHead(git: Git): Promise<Head> {
  const [ref, commit] = await Promise.all([git.attempt(['symbolic-ref', '-q', 'HEAD']), readCommit(git, 'HEAD')]);
  return { branch: ref.ok ? ref.stdout.toString().replace(/^refs\/heads\/|\n$/g, '') : null, commit };
}

export const isSameHead = (one: Head, other: Head): boolean =>
  one.branch === other.branch && one.commit?.hash === other.commit?.hash;

export async function readCommit(git: Git, revision: string): Promise<Commit | undefined> {
  const format = '--format=%x00%H%x00%h%x00%T%x00%P%x00%an%x00%ae%x00%s%x00%B';
  // Git 2.28 and older print their usage if the only revision is missing, unless a glob is given too. It matches nothing.
  const revisions = ['--ignore-missing', '--glob=refs/.none', revision];
  const output = await git.text(['rev-list', '-1', '--encoding=UTF-8', format, ...revisions, '--']);
  const [, hash, shortHash = '', tree = '', parents, name = '', email = '', subject = '', message = ''] =
    output.split('\0');
  if (!hash) return undefined;
  return {
    hash,
    shortHash,
    tree,
    parents: parents ? parents.split(' ') : [],
    author: { name, email },
    subject,
    message,
  };
}

/** Finds a remote-tracking branch that already contains this commit. */
export async function findPushedTo(git: Git, { hash }: Commit): Promise<string | undefined> {
  const refs = await git.text(['for-each-ref', '--format=%(refname:lstrip=2)', '--contains', hash, 'refs/remotes']);
  return refs.split('\n').find((ref) => ref && !ref.endsWith('/HEAD'));
}

interface OperationInProgress {
  operation: Operation;
  /** The commit that is being merged, cherry-picked or reverted. */
  incoming?: Commit;
}

const OPERATION_REFS = [
  ['merge', 'MERGE_HEAD'],
  ['cherry-pick', 'CHERRY_PICK_HEAD'],
  ['revert', 'REVERT_HEAD'],
] as const;

export async function readOperation({ git, gitDir, head }: Repository): Promise<OperationInProgress | undefined> {
  const input = OPERATION_REFS.map(([, ref]) => `${ref}\n`).join('');
  const answers = (await git.text(['cat-file', '--batch-check=found'], { input })).split('\n');
  const [operation, ref] = OPERATION_REFS[answers.indexOf('found')] ?? [];
  if (operation && ref) return { operation, incoming: await readCommit(git, ref) };
  if (head.branch !== null) return undefined;
  const markers = await Promise.all(
    ['merge', 'apply'].map((kind) => git.fileExists(`${gitDir}/rebase-${kind}/head-name`)),
  );
  return markers.includes(true) ? { operation: 'rebase' } : undefined;
}

export async function readIdentity(git: Git, role: 'AUTHOR' | 'COMMITTER'): Promise<Author> {
  const { stdout } = await git.attempt(['var', `GIT_${role}_IDENT`]);
  const [, name, email] = /^(.*) <(.*)>/.exec(stdout.toString()) ?? [];
  if (name && email) return { name, email };
  throw new ToolError(
    'Git has no identity to commit with. Ask the user to set user.name and user.email with git config; do not make one up.',
  );
}

/** The hash of the empty tree depends on the repository's hash function. */
export const emptyTree = (git: Git): Promise<string> => git.text(['hash-object', '-t', 'tree', '--stdin']);
