// Hiding a path must not change how git sees it. An empty folder looks like deleted files, and `git commit -a` would
// commit the deletion. An unreadable file makes `git add -A` and `git stash` fail. So inside a repository:
//
//   - An untracked path gets a mask (an empty or unreadable file or folder), and git is told to ignore it.
//   - A tracked file gets a stand-in of the size that the index expects, and a git filter returns the staged content
//     whenever git reads that file.
//
// A folder that the command copies gets no stand-ins, because a copy of one could be committed or moved over the original.

import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isInAny, isWithin } from '@helve/core/guard';
import type { Repository } from '@helve/system';
import type { HostEnvironment } from '../host-environment.ts';
import { fingerprintOf, lstatOf } from '../paths.ts';
import { Placeholders } from '../placeholders.ts';
import { Repositories } from '../repository.ts';
import type { SandboxPlan } from '../types.ts';
import {
  type BindMount,
  type HiddenPath,
  type IndexEntry,
  makeStandIn,
  overrideGitFiles,
  parseIndex,
} from './stand-ins.ts';

/**
 * The mode of a mask that cannot be opened. Git fails on such a file, warns about such a folder, and changes neither.
 */
const UNREADABLE = 0;
/** The mode of a mask that reads as empty, so that a search succeeds and finds nothing. */
const EMPTY = 0o555;

/**
 * Creates the files that are mounted over hidden paths. None is removed early, since a job may still use old mounts.
 */
export class Masks {
  readonly #host: HostEnvironment;
  readonly #repositories: Repositories;
  readonly #indexes = new Map<string, { key: string; tracked?: IndexEntry[] }>();
  readonly #mounts = new Map<string, BindMount[]>();
  readonly #placeholders = new Placeholders();

  constructor(host: HostEnvironment) {
    this.#host = host;
    this.#repositories = new Repositories(host);
  }

  async mountsOver(hidden: string[], plan: SandboxPlan): Promise<BindMount[]> {
    const accessible = [...plan.folders, ...plan.repositories.map(({ top }) => top)];
    const inProject = hidden.filter((path) => isInAny(dirname(path), accessible));
    const mounts: BindMount[] = [];
    // The worktrees of one repository share an `info` folder, so their hidden paths go into a single copy of it.
    const byCommonDir = new Map<string, HiddenPath[]>();
    for (const { repository, paths } of this.#byRepository(inProject)) {
      const tracked = await this.#trackedAmong(paths, repository);
      if (!tracked) mounts.push(...paths.map((path) => this.#mask(path, UNREADABLE)));
      const hiddenPaths = paths.map((path): HiddenPath => {
        const name = relative(repository.top, path);
        const files = isInAny(path, plan.copied) ? undefined : tracked?.filter((file) => isWithin(file.name, name));
        return { path, name, files: files ?? [] };
      });
      byCommonDir.set(repository.commonDir, [...(byCommonDir.get(repository.commonDir) ?? []), ...hiddenPaths]);
    }
    for (const [commonDir, all] of byCommonDir) mounts.push(...this.#mountsForRepository(commonDir, all));
    const covered = new Set(mounts.map(({ target }) => target));
    const modeOf = (path: string): number =>
      isInAny(path, plan.searched) && !isInAny(path, plan.copied) ? EMPTY : UNREADABLE;
    const mountOver = (path: string): BindMount => {
      const source = plan.settingsCopies?.find(({ original }) => original === path)?.copy;
      return source && !isInAny(path, plan.copied) ? { source, target: path } : this.#mask(path, modeOf(path));
    };
    return [...mounts, ...hidden.filter((path) => !covered.has(path)).map(mountOver)];
  }

  close(): void {
    this.#placeholders.remove();
  }

  #byRepository(paths: string[]): Iterable<{ repository: Repository; paths: string[] }> {
    const groups = new Map<string, { repository: Repository; paths: string[] }>();
    for (const path of paths) {
      const repository = this.#repositories.containing(dirname(path));
      if (!repository) continue;
      if (!groups.has(repository.top)) groups.set(repository.top, { repository, paths: [] });
      groups.get(repository.top)?.paths.push(path);
    }
    return groups.values();
  }

  /** Lists the tracked files at or under `paths`. Returns undefined if git fails. */
  async #trackedAmong(paths: string[], repository: Repository): Promise<IndexEntry[] | undefined> {
    const { top, gitDir } = repository;
    const key = [fingerprintOf(`${gitDir}/index`), ...paths].join('\0');
    const cached = this.#indexes.get(top);
    if (cached?.key === key) return cached.tracked;
    const pathspecs = paths.map((path) => `:(literal)${relative(top, path)}`);
    const listing = await this.#host.inspector.git(['ls-files', '-z', '--stage', '--debug', '--', ...pathspecs], top);
    const tracked = listing === undefined ? undefined : parseIndex(listing, repository);
    this.#indexes.set(top, { key, tracked });
    return tracked;
  }

  #mountsForRepository(commonDir: string, all: HiddenPath[]): BindMount[] {
    const info = `${commonDir}/info`;
    if (!lstatOf(info)) this.#placeholders.create(`${info}/`);
    // A symbolic link could point to a hidden file, which must not be copied.
    if (!lstatOf(info)?.isDirectory() || !lstatOf(`${commonDir}/config`)?.isFile()) {
      return all.map(({ path }) => this.#mask(path, UNREADABLE));
    }
    const fingerprints = ['config', 'info/exclude', 'info/attributes', 'info/sparse-checkout'].map((name) =>
      fingerprintOf(join(commonDir, name)),
    );
    const key = JSON.stringify([commonDir, fingerprints, all]);
    const cached = this.#mounts.get(key);
    if (cached?.every(({ source }) => lstatOf(source))) return cached;

    const folder = mkdtempSync(`${this.#host.scratch.folder('masks')}/`);
    const standIns = all.flatMap((each, index) =>
      each.files.length > 0 ? makeStandIn(`${folder}/${index}`, each) : [],
    );
    const mounts = [...overrideGitFiles(folder, commonDir, all), ...standIns];
    this.#mounts.set(key, mounts);
    return mounts;
  }

  #mask(target: string, mode: number): BindMount {
    const isFolder = lstatOf(target)?.isDirectory();
    const source = `${this.#host.scratch.root}/${isFolder ? 'folder' : 'file'}-${mode}`;
    if (!lstatOf(source)) {
      if (isFolder) mkdirSync(source, { mode });
      else writeFileSync(source, '', { mode: mode & 0o666 });
    }
    return { source, target };
  }
}
