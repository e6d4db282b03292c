// Tools need to write their caches and settings. If the user's real folders were writable, a command could change what
// other projects build and what the user's own programs run. So each project gets its own versions, in one of two ways:
//
//   - An overlay on the real folder. Commands see the user's files at the usual path, and their writes go to the store.
//   - Where that is not possible, a plain folder in the store, which a variable points to.

import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInAny, isWithin } from '@helve/core/guard';
import { attempt, toolStoresFolder } from '@helve/system';
import type { HostEnvironment } from '../host-environment.ts';
import { lstatOf, outermost, overlaps, PRIVATE_FOLDERS } from '../paths.ts';
import type { OverlayRequest, SandboxBackend, SandboxPlan, ToolFolderPlan } from '../types.ts';
import { locateToolFolders, type ToolFolder } from './locations.ts';
import { createToolStore, lockOverlays } from './store.ts';

/** It is created for the first command, so a conversation that runs none pays nothing. */
export class ToolFolders {
  readonly #host: HostEnvironment;
  readonly #backend: SandboxBackend;
  readonly #folders: ToolFolder[];
  readonly #store: string;
  readonly #requests: OverlayRequest[];
  readonly #unlock?: () => void;

  constructor(host: HostEnvironment, backend: SandboxBackend, hidden: readonly string[]) {
    const { env, home, workspace, inspector, scratch } = host;
    this.#host = host;
    this.#backend = backend;
    this.#folders = locateToolFolders(host);
    const stores = inspector.realPath(toolStoresFolder(env, home), '/');
    // Inside the workspace, the store would become part of the user's work and of every checkpoint.
    const lasting = isInAny(stores, [workspace, ...hidden])
      ? undefined
      : attempt(() => createToolStore(stores, workspace));
    this.#store = lasting ?? createToolStore(scratch.folder('tool-stores'), workspace);
    this.#unlock = backend.mountOverlays && attempt(() => lockOverlays(this.#store));
    this.#requests = this.#unlock ? this.#overlayRequests() : [];
  }

  async plan(plan: SandboxPlan): Promise<ToolFolderPlan> {
    const mounted = (await this.#backend.mountOverlays?.(this.#requests)) ?? [];
    // An overlay must never cover the user's work, or changes to it would go to the store.
    const work = [...plan.folders, ...plan.repositories.map(({ top }) => top)];
    const overlays = mounted.filter(({ target }) => !work.some((path) => overlaps(path, target)));
    const alreadyWritable = [...plan.writable, ...overlays.map(({ target }) => target)];
    const moved = this.#folders.filter(
      (folder) => folder.variable && !isInAny(folder.path, alreadyWritable) && !isBetterReadOnly(folder, plan),
    );
    const variables = Object.fromEntries(moved.map((folder) => [folder.variable, this.#plainFolder(folder)]));
    const gitConfig = this.#folders.flatMap(({ name, path }) => (name === 'config' ? join(path, 'git') : []));
    return {
      stores: dirname(this.#store),
      overlays,
      plain: Object.values(variables),
      variables,
      readOnly: gitConfig.filter((path) => overlays.some(({ target }) => isWithin(path, target))),
    };
  }

  close(): void {
    this.#unlock?.();
  }

  #overlayRequests(): OverlayRequest[] {
    // An overlay needs a folder to cover. The XDG specification lets any program create these.
    for (const { path } of this.#folders.filter(({ isShared }) => isShared)) {
      attempt(() => mkdirSync(path, { recursive: true, mode: 0o700 }));
    }
    // A variable may name a folder, such as /tmp, that holds much more than tools' files.
    const isTooWide = (path: string): boolean =>
      [this.#host.home, ...PRIVATE_FOLDERS].some((each) => isWithin(each, path));
    const existing = this.#folders.filter(({ path }) => lstatOf(path)?.isDirectory() && !isTooWide(path));
    return outermost(existing.map(({ path }) => path)).map((target) => {
      const name = existing.find(({ path }) => path === target)?.name;
      return { target, layer: `${this.#store}/overlays/${name}` };
    });
  }

  #plainFolder({ name, path, isShared }: ToolFolder): string {
    const plain = join(this.#store, 'plain', name);
    if (!lstatOf(plain)) mkdirSync(plain, { recursive: true, mode: 0o700 });
    if (!isShared) return plain;
    // A link leads to the real path, where a hidden file is still hidden and everything is read-only.
    const present = new Set(attempt(() => readdirSync(plain)));
    for (const entry of this.#host.inspector.entries(path)) {
      if (!present.has(entry.name)) attempt(() => symlinkSync(join(path, entry.name), join(plain, entry.name)));
    }
    return plain;
  }
}

function isBetterReadOnly({ path, downloadsFor }: ToolFolder, { network, usesProxy }: SandboxPlan): boolean {
  if (!downloadsFor || network || !lstatOf(path)) return false;
  return downloadsFor === 'builds' || !usesProxy;
}
