import { dirname, join, resolve } from 'node:path';
import { isWithin } from '@helve/core';
import { type Repository, repositoryAt } from '@helve/system';
import type { HostEnvironment } from './host-environment.ts';
import { lstatOf, parentsOf, stampOf, textOf } from './paths.ts';

interface Settings {
  /** Every file that the config was read from, and where `core.hooksPath` leads. */
  paths: string[];
  hasWorktreeConfig: boolean;
}

/** Finds repositories, and the parts of them through which a command could make the user's own git run code. */
export class Repositories {
  readonly #host: HostEnvironment;
  readonly #firstSeen = new Map<string, string | undefined>();
  readonly #settings = new Map<string, Settings & { stamp: string }>();

  constructor(host: HostEnvironment) {
    this.#host = host;
  }

  /** The repository that holds a folder. It starts no process, as it is asked before every command. */
  around(folder: string): Repository | undefined {
    for (const top of [folder, ...parentsOf(folder)]) {
      const repository = this.#at(top);
      if (repository) return repository;
    }
    return undefined;
  }

  /** The git folders that have hooks and a config of their own: the repository's and its submodules'. */
  homesOf({ commonDir, gitDir }: Repository): string[] {
    const below = (folder: string): string[] =>
      this.#foldersIn(folder).flatMap((each) => (isGitDir(each) ? [each, ...below(`${each}/modules`)] : below(each)));
    return [commonDir, ...[...new Set([commonDir, gitDir])].flatMap((folder) => below(`${folder}/modules`))];
  }

  /** `required` must be made if it is missing, or a command could make it. A final slash marks a folder. */
  async sensitivePaths(repository: Repository): Promise<{ required: string[]; optional: string[] }> {
    const { top, commonDir } = repository;
    const homes = this.homesOf(repository);
    const { paths, hasWorktreeConfig } = await this.#settingsOf(repository);
    // A worktree inside this one may be a command's own, which it must be able to remove again.
    const worktrees = this.#foldersIn(`${commonDir}/worktrees`).filter((folder) => {
      const checkout = dirname(pointerIn(folder, 'gitdir'));
      return (
        checkout === top ||
        (!isWithin(checkout, top) && !isWithin(checkout, this.#host.scratch.root) && lstatOf(checkout))
      );
    });
    return {
      required: [
        ...homes.flatMap((home) => [`${home}/hooks/`, `${home}/config`]),
        ...(hasWorktreeConfig ? [commonDir, ...worktrees].map((folder) => `${folder}/config.worktree`) : []),
      ],
      optional: [
        ...paths,
        ...worktrees.map((folder) => `${folder}/commondir`),
        ...(lstatOf(`${top}/.git`)?.isFile() ? [`${top}/.git`] : []),
      ],
    };
  }

  #at(top: string): Repository | undefined {
    const entry = join(top, '.git');
    const repository = repositoryAt(top);
    if (repository?.gitDir === entry) return isGitDir(entry) ? repository : undefined;

    if (!this.#firstSeen.has(top)) this.#firstSeen.set(top, repository?.gitDir);
    if (!repository) return undefined;
    // A command can write a `.git` that points anywhere, and must not gain write access there. So the pointer is
    // trusted only if it existed from the start, or if its target points back.
    const { gitDir, commonDir } = repository;
    const pointsBack = gitDir !== commonDir && pointerIn(gitDir, 'gitdir') === entry;
    const isTrusted = pointsBack || this.#firstSeen.get(top) === gitDir;
    return isTrusted && isGitDir(commonDir) ? repository : undefined;
  }

  async #settingsOf({ top, gitDir, commonDir }: Repository): Promise<Settings> {
    const { home, inspector } = this.#host;
    const usual = [
      `${commonDir}/config`,
      `${gitDir}/config.worktree`,
      `${home}/.gitconfig`,
      `${home}/.config/git/config`,
    ];
    const stamp = (files: string[]): string => [...usual, ...files.filter(isFile)].map(stampOf).join();
    const known = this.#settings.get(top);
    if (known && known.stamp === stamp(known.paths)) return known;

    const listing = (await inspector.git(['config', '--list', '--show-origin', '--null'], top)) ?? '';
    const entries = [...listing.matchAll(/(?<=^|\0)file:([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g)];
    const named = entries.flatMap(([, file = '', key, value]) =>
      key === 'core.hookspath' && value ? [file, value] : file,
    );
    // Hooks kept at the very top would make the whole project read-only.
    const paths = [...new Set(named)]
      .map((path) => inspector.realPath(path, top))
      .filter((path) => !isWithin(top, path));
    const settings = { paths, hasWorktreeConfig: entries.some(([, , key]) => key === 'extensions.worktreeconfig') };
    this.#settings.set(top, { ...settings, stamp: stamp(paths) });
    return settings;
  }

  #foldersIn(folder: string): string[] {
    if (!lstatOf(folder)?.isDirectory()) return [];
    return this.#host.inspector.entries(folder).flatMap(({ name, isFolder }) => (isFolder ? join(folder, name) : []));
  }
}

/** Two parts are enough. A command cannot remove the first two, so it cannot make a git folder pass for another kind. */
const isGitDir = (folder: string): boolean =>
  ['config', 'hooks', 'HEAD', 'objects'].filter((name) => lstatOf(join(folder, name))).length >= 2 &&
  !lstatOf(`${folder}/config`)?.isDirectory();

const isFile = (path: string): boolean => lstatOf(path)?.isFile() === true;

const pointerIn = (folder: string, name: string): string => resolve(folder, textOf(join(folder, name)).trimEnd());
