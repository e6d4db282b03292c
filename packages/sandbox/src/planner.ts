import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isInAny } from '@helve/core/guard';
import { helveFolder, type Repository } from '@helve/system';
import type { HostEnvironment } from './host-environment.ts';
import { lstatOf, outermost, overlaps, parentsOf } from './paths.ts';
import { Placeholders } from './placeholders.ts';
import { Repositories } from './repository.ts';
import { SettingsCopies } from './settings-files/copies.ts';
import type { SandboxedConfinement, SandboxPlan } from './types.ts';

/**
 * Files in the home folder that can run code as the user later. They stay read-only even if that folder is writable.
 */
const START_UP_FILES = [
  ...['.bashrc', '.bash_profile', '.bash_login', '.bash_logout', '.profile'],
  ...['.zshrc', '.zshenv', '.zprofile', '.zlogin', '.config/fish'],
  ...['.gitconfig', '.config/git', '.config/autostart', '.config/systemd', 'Library/LaunchAgents'],
  ...['.claude/settings.json', '.claude/settings.local.json'],
];

/** Makes a new plan for each command, because the user and earlier commands keep changing the file system. */
export class SandboxPlanner {
  readonly #repositories: Repositories;
  readonly #settingsCopies: SettingsCopies;
  readonly #host: HostEnvironment;
  readonly #placeholders = new Placeholders();

  constructor(host: HostEnvironment) {
    this.#host = host;
    this.#repositories = new Repositories(host);
    this.#settingsCopies = new SettingsCopies(host);
  }

  async plan(confinement: SandboxedConfinement, cwd: string): Promise<SandboxPlan> {
    const { workspace, inspector } = this.#host;
    const real = (path: string): string => inspector.realPath(path, workspace);
    // A folder that has been replaced by a symbolic link is dropped, or the command would get access to its target.
    const granted = confinement.folders.filter((folder) => real(folder) === folder);
    const repositories = this.#repositoriesOf(granted, cwd);
    const folders = outermost([...granted, ...repositories.map(({ commonDir }) => commonDir)]);
    const writable = confinement.writable ? folders : [];

    const protectedPaths = confinement.writable ? await this.#protectedPaths(repositories, writable) : [];
    const { hidden, searched = [], copied = [], network, unsaved, commands, proxy } = confinement;
    const readOnly = outermost(
      [...protectedPaths.map(real), ...(unsaved?.paths ?? [])].filter((path) => isInAny(path, writable)),
    );
    const immovable = [...readOnly, ...hidden].filter((path) => isInAny(path, writable) && lstatOf(path));
    const above = new Set(outermost(immovable).flatMap(parentsOf));
    const pinned = [...above].filter((path) => isInAny(path, writable) && !writable.includes(path));
    const settingsCopies = this.#settingsCopies.of(hidden, confinement.denied ?? []);
    return {
      folders,
      writable,
      readOnly,
      pinned,
      hidden,
      searched,
      copied,
      network,
      repositories,
      settingsCopies,
      unsaved,
      commands,
      isLimitedByPlanMode: confinement.isLimitedByPlanMode,
      isInPlanMode: confinement.isInPlanMode,
      usesProxy: proxy?.isClosed === false,
      bridgesJobPorts: proxy?.bridgesJobPorts,
    };
  }

  /**
   * Removes any `commondir` file that a command created, and returns a notice for each. Git reads that file in any git
   * folder, and then takes hooks and config from the folder that it names.
   */
  cleanUp({ repositories, writable }: SandboxPlan): string[] {
    if (writable.length === 0) return [];
    const files = repositories
      .flatMap((each) => this.#repositories.gitDirsOf(each))
      .map((gitDir) => `${gitDir}/commondir`);
    return files.filter(lstatOf).map((file) => {
      try {
        rmSync(file, { force: true, recursive: true });
        return `${file} was removed: it would make git take hooks and config from another folder.`;
      } catch {
        return `Tell the user to remove ${file}: it makes git take hooks and config from another folder.`;
      }
    });
  }

  close(): void {
    this.#placeholders.remove();
  }

  /**
   * Finds the repositories whose git folders a command may use. The workspace may be a subfolder of its repository, but
   * any other folder must be the top of one.
   */
  #repositoriesOf(folders: string[], cwd: string): Repository[] {
    const byTop = new Map<string, Repository>();
    for (const start of new Set([...folders, ...(isInAny(cwd, folders) ? [cwd] : [])])) {
      const found = this.#repositories.containing(start);
      if (!found) continue;
      const isOwn = folders.includes(start) && (start === this.#host.workspace || start === found.top);
      if (isOwn || isInAny(found.commonDir, folders)) byTop.set(found.top, found);
    }
    return [...byTop.values()];
  }

  async #protectedPaths(repositories: Repository[], writable: string[]): Promise<string[]> {
    const { env, home, inspector } = this.#host;
    // The cache holds the unpacked ripgrep, which runs outside the sandbox.
    const helveFolders = (['config', 'data', 'cache'] as const).map((kind) => helveFolder(kind, env, home));
    const git = await Promise.all(repositories.map((each) => this.#repositories.sensitivePaths(each)));
    const required = [...helveFolders.map((folder) => `${folder}/`), ...git.flatMap((paths) => paths.required)];
    for (const path of required) {
      if (!lstatOf(path) && isInAny(inspector.realPath(path, home), writable)) this.#placeholders.create(path);
    }
    const overlapsHome = writable.some((folder) => overlaps(home, folder));
    const startUp = overlapsHome ? START_UP_FILES.map((name) => join(home, name)) : [];
    return [...required, ...startUp, ...git.flatMap((paths) => paths.optional)];
  }
}
