import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isWithin } from '@helve/core/guard';
import { acquireLock, attempt, LockHeldError, type ProgramSearch, resolveWritableFolders, sha256 } from '@helve/system';
import ignore, { type Ignore } from 'ignore';
import { DEFAULT_LIMITS } from '../limits.ts';
import { withTrailingSlash } from '../paths.ts';
import type { CheckpointLimits, CheckpointOptions } from '../types.ts';
import { listOrEmpty, PRIVATE_FOLDER, unlessMissing } from './disk.ts';
import { FORMAT_VERSION, readFormat, readVersion, writeVersion } from './format.ts';
import { History } from './history.ts';
import { PRIVATE_FILE } from './pack.ts';
import { pruneStores } from './prune-stores.ts';

/** One workspace's folder of checkpoints: `format.json`, `history/` and `mirrors/`. */
export class Store {
  readonly workspace: string;
  /** The workspace, with a slash at the end. */
  readonly prefix: string;
  /** The folders that are recorded: the workspace, then the added folders. */
  readonly roots: readonly string[];
  readonly limits: CheckpointLimits;
  readonly gitSearch: ProgramSearch;
  readonly history: History;
  readonly mirrors: string;
  readonly #directory: string;
  readonly #folder: string;
  readonly #disposable: Ignore | undefined;
  readonly #workspaces = new Map<string, string | undefined>();
  #excluded: string[];
  #isPrepared = false;

  constructor({ addedFolders = [], disposable = [], exclude = [], ...options }: CheckpointOptions) {
    const { workspace, id, directory, writableFolders, limits } = options;
    this.workspace = resolve(workspace);
    this.prefix = join(this.workspace, '/');
    const added = addedFolders.flatMap((folder) => unlessMissing(() => realpathSync(folder)) ?? []);
    this.roots = [...new Set([this.workspace, ...added.filter((folder) => !isWithin(folder, this.workspace))])];
    if (disposable.length > 0)
      this.#disposable = ignore({ ignoreCase: false, allowRelativePaths: true }).add(disposable);
    this.limits = { ...DEFAULT_LIMITS, ...limits };
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, TMPDIR: process.env.TMPDIR };
    this.gitSearch = {
      env,
      writableFolders: writableFolders && resolveWritableFolders(this.workspace, writableFolders, env),
    };
    this.#directory = resolve(directory);
    this.#folder = join(this.#directory, sha256(id ?? this.workspace).slice(0, 24));
    this.#excluded = [this.#folder, this.#directory, ...exclude].map(withTrailingSlash);
    this.history = new History(join(this.#folder, 'history'), this.limits);
    this.mirrors = join(this.#folder, 'mirrors');
  }

  /** A path as the history stores it: relative if it is in the workspace, and absolute otherwise. */
  readonly relative = (path: string): string => (path.startsWith(this.prefix) ? path.slice(this.prefix.length) : path);

  readonly absolute = (path: string): string => (path.startsWith('/') ? path : this.prefix + path);

  isBelowRoot(path: string): boolean {
    return this.roots.some((root) => path.startsWith(withTrailingSlash(root)));
  }

  /** Whether the real path is one that undo may touch. */
  covers(path: string): boolean {
    return this.isBelowRoot(path) && !this.roots.includes(path) && !this.isExcluded(path, false);
  }

  /** Whether a path is, or is inside, a `.git` folder or an excluded folder. */
  isExcluded(path: string, isFolder: boolean): boolean {
    const slashed = `${path}/`;
    return (
      `/${this.relative(isFolder ? slashed : path)}`.includes('/.git/') ||
      this.#excluded.some((folder) => slashed.startsWith(folder) && !this.prefix.startsWith(folder))
    );
  }

  /** Whether one of the user's patterns matches a path below a recorded folder. */
  isDeclaredDisposable(path: string, root: string, isFolder: boolean): boolean {
    return this.#disposable?.ignores(path.slice(withTrailingSlash(root).length) + (isFolder ? '/' : '')) ?? false;
  }

  /** The stores of the workspaces that contain this one, or that it contains. */
  neighbors(): { folder: string; workspace: string }[] {
    return listOrEmpty(this.#directory).flatMap((name) => {
      const folder = join(this.#directory, name);
      if (folder === this.#folder) return [];
      const workspace = this.#workspaces.get(name) ?? attempt(() => readFormat(folder))?.workspace;
      this.#workspaces.set(name, workspace);
      const isNested = workspace && (isWithin(workspace, this.workspace) || isWithin(this.workspace, workspace));
      return isNested ? { folder, workspace } : [];
    });
  }

  /** Throws if a newer version of Helve wrote the store. */
  exists(): boolean {
    const version = readVersion(this.#folder);
    if (version === undefined || version <= FORMAT_VERSION) return version !== undefined;
    throw new Error(
      `The checkpoints in ${this.#folder} have format ${version}, and this version of Helve reads format ` +
        `${FORMAT_VERSION}. Update Helve, or remove that folder.`,
    );
  }

  /** Creates the store's folders, again if they have been deleted. */
  prepare(): void {
    if (this.#isPrepared && existsSync(this.mirrors)) return;
    this.exists();
    mkdirSync(join(this.#folder, 'history'), PRIVATE_FOLDER);
    mkdirSync(this.mirrors, PRIVATE_FOLDER);
    writeVersion(this.#folder, this.workspace);
    // If the store is inside a repository, this makes git and searches skip it.
    writeFileSync(join(this.#folder, '.gitignore'), '*\n', { mode: PRIVATE_FILE });
    this.#excluded = this.#excluded.map((folder) => join(unlessMissing(() => realpathSync(folder)) ?? folder, '/'));
    pruneStores(this.#directory, this.#folder, this.limits);
    this.#isPrepared = true;
  }

  /** Prevents two undos or redos from running at once. */
  async locked<Result>(work: () => Promise<Result>): Promise<Result> {
    let release: (() => void) | undefined;
    try {
      release = acquireLock(join(this.#folder, 'locks'), 'restore');
      return await work();
    } catch (error) {
      throw error instanceof LockHeldError
        ? new Error('Another undo or redo is running. Try again when it ends.')
        : error;
    } finally {
      release?.();
    }
  }
}
