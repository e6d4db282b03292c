// Hiding a path must not change what git makes of it. An empty folder looks like deleted files, and `git commit -a`
// would commit that; an unreadable file stops `git add -A` and `git stash`. So in a repository:
//
//   - an untracked path gets a mask, and git is told to ignore it;
//   - a tracked file gets a stand-in of the size that the index expects, and git gets a filter that answers with the
//     staged content whenever it reads that file.
//
// A command that copies a folder gets no stand-ins there, as a copy of one could be committed or put back.

import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isWithin } from '@helve/core';
import type { Repository } from '@helve/system';
import type { HostEnvironment } from '../host-environment.ts';
import { isInAny, lstatOf, stampOf } from '../paths.ts';
import { Placeholders } from '../placeholders.ts';
import { Repositories } from '../repository.ts';
import type { SandboxPlan } from '../types.ts';
import { type Cover, coverGitFiles, type Hidden, makeStandIn, parseIndex, type Tracked } from './stand-ins.ts';

/** Whoever opens it gets an error. Git stops at such a file and warns at such a folder, and changes neither. */
const UNREADABLE = 0;
/** A search finds nothing in it, and succeeds. */
const EMPTY = 0o555;

/** Makes what is mounted over hidden paths. All of it is kept, as a job may still be using an old view. */
export class Masks {
  readonly #host: HostEnvironment;
  readonly #repositories: Repositories;
  readonly #indexes = new Map<string, { key: string; tracked?: Tracked[] }>();
  readonly #covers = new Map<string, Cover[]>();
  readonly #placeholders = new Placeholders();

  constructor(host: HostEnvironment) {
    this.#host = host;
    this.#repositories = new Repositories(host);
  }

  async over(hidden: string[], plan: SandboxPlan): Promise<Cover[]> {
    const reach = [...plan.folders, ...plan.repositories.map(({ top }) => top)];
    const covers: Cover[] = [];
    // Worktrees of one repository share an `info` folder, so what git is told of them goes into one copy.
    const byCommonDir = new Map<string, Hidden[]>();
    for (const { repository, paths } of this.#byRepository(hidden.filter((path) => isInAny(dirname(path), reach)))) {
      const tracked = await this.#trackedAmong(paths, repository);
      if (!tracked) covers.push(...paths.map((path) => this.#mask(path, UNREADABLE)));
      const described = paths.map((path): Hidden => {
        const name = relative(repository.top, path);
        const files = isInAny(path, plan.copied) ? undefined : tracked?.filter((file) => isWithin(file.name, name));
        return { path, name, files: files ?? [] };
      });
      byCommonDir.set(repository.commonDir, [...(byCommonDir.get(repository.commonDir) ?? []), ...described]);
    }
    for (const [commonDir, all] of byCommonDir) covers.push(...this.#coversFor(commonDir, all));
    const covered = new Set(covers.map(({ target }) => target));
    const modeOf = (path: string): number =>
      isInAny(path, plan.searched) && !isInAny(path, plan.copied) ? EMPTY : UNREADABLE;
    return [...covers, ...hidden.filter((path) => !covered.has(path)).map((path) => this.#mask(path, modeOf(path)))];
  }

  close(): void {
    this.#placeholders.remove();
  }

  #byRepository(paths: string[]): Iterable<{ repository: Repository; paths: string[] }> {
    const groups = new Map<string, { repository: Repository; paths: string[] }>();
    for (const path of paths) {
      const repository = this.#repositories.around(dirname(path));
      if (!repository) continue;
      if (!groups.has(repository.top)) groups.set(repository.top, { repository, paths: [] });
      groups.get(repository.top)?.paths.push(path);
    }
    return groups.values();
  }

  /** Undefined if git cannot say. */
  async #trackedAmong(paths: string[], repository: Repository): Promise<Tracked[] | undefined> {
    const { top, gitDir } = repository;
    const key = [stampOf(`${gitDir}/index`), ...paths].join('\0');
    const known = this.#indexes.get(top);
    if (known?.key === key) return known.tracked;
    const pathspecs = paths.map((path) => `:(literal)${relative(top, path)}`);
    const listing = await this.#host.inspector.git(['ls-files', '-z', '--stage', '--debug', '--', ...pathspecs], top);
    const tracked = listing === undefined ? undefined : parseIndex(listing, repository);
    this.#indexes.set(top, { key, tracked });
    return tracked;
  }

  #coversFor(commonDir: string, all: Hidden[]): Cover[] {
    const info = `${commonDir}/info`;
    if (!lstatOf(info)) this.#placeholders.make(`${info}/`);
    // A link could lead to something hidden, which must not be copied.
    if (!lstatOf(info)?.isDirectory() || !lstatOf(`${commonDir}/config`)?.isFile()) {
      return all.map(({ path }) => this.#mask(path, UNREADABLE));
    }
    const stamps = ['config', 'info/exclude', 'info/attributes', 'info/sparse-checkout'].map((name) =>
      stampOf(join(commonDir, name)),
    );
    const key = JSON.stringify([commonDir, stamps, all]);
    const known = this.#covers.get(key);
    if (known?.every(({ source }) => lstatOf(source))) return known;

    const folder = mkdtempSync(`${this.#host.scratch.folder('masks')}/`);
    const standIns = all.flatMap((each, index) =>
      each.files.length > 0 ? makeStandIn(`${folder}/${index}`, each) : [],
    );
    const covers = [...coverGitFiles(folder, commonDir, all), ...standIns];
    this.#covers.set(key, covers);
    return covers;
  }

  #mask(target: string, mode: number): Cover {
    const isFolder = lstatOf(target)?.isDirectory();
    const source = `${this.#host.scratch.root}/${isFolder ? 'folder' : 'file'}-${mode}`;
    if (!lstatOf(source)) {
      if (isFolder) mkdirSync(source, { mode });
      else writeFileSync(source, '', { mode: mode & 0o666 });
    }
    return { source, target };
  }
}
