import { dirname, join, resolve } from 'node:path';
import { isWithin } from '@helve/core/guard';
import { type Repository, repositoryAt } from '@helve/system';
import type { HostEnvironment } from './host-environment.ts';
import { fingerprintOf, lstatOf, parentsOf, readTextOrEmpty } from './paths.ts';

interface GitConfigInfo {
  /** Every file that the config was read from, and the target of `core.hooksPath`. */
  paths: string[];
  hasWorktreeConfig: boolean;
}

/** Finds repositories, and the files in them that a command could change to make the user's own git run code. */
export class Repositories {
  readonly #host: HostEnvironment;
  readonly #firstSeen = new Map<string, string | undefined>();
  readonly #configs = new Map<string, GitConfigInfo & { fingerprint: string }>();

  constructor(host: HostEnvironment) {
    this.#host = host;
  }

  /** Finds the repository that contains a folder. It is called before every command, so it starts no process. */
  containing(folder: string): Repository | undefined {
    for (const top of [folder, ...parentsOf(folder)]) {
      const repository = this.#trustedRepositoryAt(top);
      if (repository) return repository;
    }
    return undefined;
  }

  /** Lists the git folders that have their own hooks and config: the repository's and its submodules'. */
  gitDirsOf({ commonDir, gitDir }: Repository): string[] {
    const below = (folder: string): string[] =>
      this.#foldersIn(folder).flatMap((each) => (isGitDir(each) ? [each, ...below(`${each}/modules`)] : below(each)));
    return [commonDir, ...[...new Set([commonDir, gitDir])].flatMap((folder) => below(`${folder}/modules`))];
  }

  /**
   * Lists the paths to make read-only. A `required` path must be created if it is missing, so that a command cannot
   * create it. A path that ends with a slash is a folder.
   */
  async sensitivePaths(repository: Repository): Promise<{ required: string[]; optional: string[] }> {
    const { top, commonDir } = repository;
    const gitDirs = this.gitDirsOf(repository);
    const { paths, hasWorktreeConfig } = await this.#configInfoOf(repository);
    // A worktree inside this one is skipped: a command may have created it, and must be able to remove it.
    const worktrees = this.#foldersIn(`${commonDir}/worktrees`).filter((folder) => {
      const checkout = dirname(readPointer(folder, 'gitdir'));
      return (
        checkout === top ||
        (!isWithin(checkout, top) && !isWithin(checkout, this.#host.scratch.root) && lstatOf(checkout))
      );
    });
    return {
      required: [
        ...gitDirs.flatMap((folder) => [`${folder}/hooks/`, `${folder}/config`]),
        ...(hasWorktreeConfig ? [commonDir, ...worktrees].map((folder) => `${folder}/config.worktree`) : []),
      ],
      optional: [
        ...paths,
        ...worktrees.map((folder) => `${folder}/commondir`),
        ...(lstatOf(`${top}/.git`)?.isFile() ? [`${top}/.git`] : []),
      ],
    };
  }

  #trustedRepositoryAt(top: string): Repository | undefined {
    const entry = join(top, '.git');
    const repository = repositoryAt(top);
    if (repository?.gitDir === entry) return isGitDir(entry) ? repository : undefined;

    if (!this.#firstSeen.has(top)) this.#firstSeen.set(top, repository?.gitDir);
    if (!repository) return undefined;
    // A command can write a `.git` that points anywhere, and must not gain write access there. So the pointer is
    // trusted only if it existed from the start, or if its target points back.
    const { gitDir, commonDir } = repository;
    const pointsBack = gitDir !== commonDir && readPointer(gitDir, 'gitdir') === entry;
    const isTrusted = pointsBack || this.#firstSeen.get(top) === gitDir;
    return isTrusted && isGitDir(commonDir) ? repository : undefined;
  }

  async #configInfoOf({ top, gitDir, commonDir }: Repository): Promise<GitConfigInfo> {
    const { home, inspector } = this.#host;
    const standardFiles = [
      `${commonDir}/config`,
      `${gitDir}/config.worktree`,
      `${home}/.gitconfig`,
      `${home}/.config/git/config`,
    ];
    const fingerprint = (files: string[]): string =>
      [...standardFiles, ...files.filter(isFile)].map(fingerprintOf).join();
    const cached = this.#configs.get(top);
    if (cached && cached.fingerprint === fingerprint(cached.paths)) return cached;

    const listing = (await inspector.git(['config', '--list', '--show-origin', '--null'], top)) ?? '';
    const entries = [...listing.matchAll(/(?<=^|\0)file:([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g)];
    const named = entries.flatMap(([, file = '', key, value]) =>
      key === 'core.hookspath' && value ? [file, value] : file,
    );
    // A hooks folder at or above the top is skipped, because it would make the whole project read-only.
    const paths = [...new Set(named)]
      .map((path) => inspector.realPath(path, top))
      .filter((path) => !isWithin(top, path));
    const info = { paths, hasWorktreeConfig: entries.some(([, , key]) => key === 'extensions.worktreeconfig') };
    this.#configs.set(top, { ...info, fingerprint: fingerprint(paths) });
    return info;
  }

  #foldersIn(folder: string): string[] {
    if (!lstatOf(folder)?.isDirectory()) return [];
    return this.#host.inspector.entries(folder).flatMap(({ name, isFolder }) => (isFolder ? join(folder, name) : []));
  }
}

/**
 * Any two of these entries identify a git folder. A command cannot remove `config` or `hooks`, so it cannot disguise a
 * git folder as an ordinary one.
 */
function isGitDir(folder: string): boolean {
  const config = lstatOf(`${folder}/config`);
  const others = ['hooks', 'HEAD', 'objects'].map((name) => `${folder}/${name}`);
  return config ? !config.isDirectory() && others.some(lstatOf) : others.filter(lstatOf).length >= 2;
}

const isFile = (path: string): boolean => lstatOf(path)?.isFile() === true;

const readPointer = (folder: string, name: string): string =>
  resolve(folder, readTextOrEmpty(join(folder, name)).trimEnd());
