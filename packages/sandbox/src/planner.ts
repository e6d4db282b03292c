import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '@helve/core';
import { helveFolder, type Repository } from '@helve/system';
import type { HostEnvironment } from './host-environment.ts';
import { isInAny, lstatOf, outermost, parentsOf } from './paths.ts';
import { Placeholders } from './placeholders.ts';
import { Repositories } from './repository.ts';
import type { Sandboxed, SandboxPlan } from './types.ts';

/** Files in the home folder that run code for the user later. They matter when that folder is writable. */
const START_UP_FILES = [
  ...['.bashrc', '.bash_profile', '.bash_login', '.bash_logout', '.profile'],
  ...['.zshrc', '.zshenv', '.zprofile', '.zlogin', '.config/fish'],
  ...['.gitconfig', '.config/git', '.config/autostart', '.config/systemd', 'Library/LaunchAgents'],
  ...['.claude/settings.json', '.claude/settings.local.json'],
];

/** Works out each command's plan afresh, since the user and earlier commands keep changing the machine. */
export class SandboxPlanner {
  readonly #repositories: Repositories;
  readonly #host: HostEnvironment;
  readonly #placeholders = new Placeholders();

  constructor(host: HostEnvironment) {
    this.#host = host;
    this.#repositories = new Repositories(host);
  }

  async plan(confinement: Sandboxed, cwd: string): Promise<SandboxPlan> {
    const { workspace, inspector } = this.#host;
    const real = (path: string): string => inspector.realPath(path, workspace);
    // One that has since become a link would hand over the link's target.
    const granted = confinement.folders.filter((folder) => real(folder) === folder);
    const repositories = this.#repositoriesOf(granted, cwd);
    const folders = outermost([...granted, ...repositories.map(({ commonDir }) => commonDir)]);
    const writable = confinement.writable ? folders : [];

    const guarded = confinement.writable ? await this.#guardedPaths(repositories, writable) : [];
    const readOnly = outermost(guarded.map(real).filter((path) => isInAny(path, writable)));
    const { hidden, searched = [], copied = [], network } = confinement;
    const fixed = [...readOnly, ...hidden].filter((path) => isInAny(path, writable) && lstatOf(path));
    const above = new Set(outermost(fixed).flatMap(parentsOf));
    const pinned = [...above].filter((path) => isInAny(path, writable) && !writable.includes(path));
    return { folders, writable, readOnly, pinned, hidden, searched, copied, network, repositories };
  }

  /** Git reads a `commondir` file in any git folder, and then takes hooks and config from where it points. */
  sweep({ repositories, writable }: SandboxPlan): string[] {
    if (writable.length === 0) return [];
    const files = repositories.flatMap((each) => this.#repositories.homesOf(each)).map((home) => `${home}/commondir`);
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

  /** Only the workspace brings in a git folder from above it. Other folders bring the one at their own top. */
  #repositoriesOf(folders: string[], cwd: string): Repository[] {
    const byTop = new Map<string, Repository>();
    for (const start of new Set([...folders, ...(isInAny(cwd, folders) ? [cwd] : [])])) {
      const found = this.#repositories.around(start);
      if (!found) continue;
      const isOwn = folders.includes(start) && (start === this.#host.workspace || start === found.top);
      if (isOwn || isInAny(found.commonDir, folders)) byTop.set(found.top, found);
    }
    return [...byTop.values()];
  }

  async #guardedPaths(repositories: Repository[], writable: string[]): Promise<string[]> {
    const { env, home, inspector } = this.#host;
    // The cache holds the unpacked ripgrep, which runs outside the sandbox.
    const own = (['config', 'data', 'cache'] as const).map((kind) => helveFolder(kind, env, home));
    const git = await Promise.all(repositories.map((each) => this.#repositories.sensitivePaths(each)));
    const required = [...own.map((folder) => `${folder}/`), ...git.flatMap((paths) => paths.required)];
    for (const path of required) {
      if (!lstatOf(path) && isInAny(inspector.realPath(path, home), writable)) this.#placeholders.make(path);
    }
    const touchesHome = writable.some((folder) => isWithin(home, folder) || isWithin(folder, home));
    const startUp = touchesHome ? START_UP_FILES.map((name) => join(home, name)) : [];
    return [...required, ...startUp, ...git.flatMap((paths) => paths.optional)];
  }
}
