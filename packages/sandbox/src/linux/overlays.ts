// Overlays are mounted with `mount`, not with bubblewrap's `--overlay`: that option needs version 0.11, fails as a whole
// if one folder does, and cannot ask for `volatile`, without which unmounting flushes the whole disk.

import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isWithin } from '@helve/core/guard';
import { attempt, findUtility, isolatedBash, spawnHelper, stopHelper, waitUntilReady } from '@helve/system';
import type { HostEnvironment } from '../host-environment.ts';
import { lstatOf, parentsOf, removeTree } from '../paths.ts';
import type { Overlay, OverlayRequest } from '../types.ts';

/** A refresh costs as much as a small command, so all the commands within this time share one. */
const REFRESH_DELAY_MS = 5000;

/** The layers have relative names, because mount options cannot hold a path with a comma or a colon. */
const MOUNT_SCRIPT = `mount=$0
while (($#)); do
  cd "$1" && "$mount" -n -t overlay -o userxattr,volatile,lowerdir=lower,upperdir=upper,workdir=work overlay "$2" && echo "$2" &
  shift 2
done; wait; echo ready`;
const REMOUNT_SCRIPT = 'for source; do "$0" -n -o remount overlay "$source"; done; echo ready';

/**
 * The overlays of one init process. Each is mounted once, in the scratch folder, where commands cannot see it. A
 * command's own mounts then put it over the user's folder.
 */
export class Overlays {
  readonly #host: HostEnvironment;
  readonly #enterInit: string[];
  readonly #bash: string;
  #mounted?: Promise<Overlay[]>;
  #timer?: NodeJS.Timeout;
  #refreshing?: Promise<unknown>;

  /** `enterInit` is the arguments that start a program in the init process's user and mount namespaces. */
  constructor(host: HostEnvironment, enterInit: string[], bash: string) {
    this.#host = host;
    this.#enterInit = enterInit;
    this.#bash = bash;
  }

  /** Returns the overlays that work. The system refuses them before Linux 5.11, and on some file systems. */
  async mount(requests: OverlayRequest[]): Promise<Overlay[]> {
    this.#mounted ??= this.#mount(requests).catch(() => []);
    // A cleaner of caches or temporary files may have removed either folder.
    return (await this.#mounted).filter(({ source, layer }) => lstatOf(source) && lstatOf(join(layer, 'upper')));
  }

  /**
   * An overlay remembers each path that was looked up, and then misses a change to the user's folder. Remounting makes
   * it forget. That is done after a command, so that the next one does not wait for it.
   */
  refreshSoon(): void {
    this.#timer ??= setTimeout(() => this.finishRefresh(), REFRESH_DELAY_MS).unref();
  }

  async finishRefresh(): Promise<void> {
    if (this.#timer) this.#refreshing = this.#remount().catch(() => {});
    this.#cancelRefresh();
    await this.#refreshing;
  }

  /** Call it after the init process has exited. */
  async close(): Promise<void> {
    this.#cancelRefresh();
    for (const { layer } of (await this.#mounted) ?? []) removeWorkFolder(layer);
    this.#mounted = undefined;
  }

  #cancelRefresh(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  async #mount(requests: OverlayRequest[]): Promise<Overlay[]> {
    const overlays = requests
      .filter((request) => attempt(() => prepareLayer(request)))
      .map((request, index) => ({ ...request, source: this.#host.scratch.folder(`overlays/${index}`) }));
    const printed = await this.#run(
      MOUNT_SCRIPT,
      overlays.flatMap(({ layer, source }) => [layer, source]),
    );
    return overlays.filter(({ source }) => printed.includes(`${source}\n`));
  }

  async #remount(): Promise<void> {
    const sources = (await this.#mounted)?.map(({ source }) => source);
    await this.#run(REMOUNT_SCRIPT, sources ?? []);
  }

  async #run(script: string, args: string[]): Promise<string> {
    const mount = args.length > 0 && findUtility('mount', this.#host);
    if (!mount) return '';
    const argv = [...this.#enterInit, ...isolatedBash(this.#bash, script), mount, ...args];
    const child = spawnHelper(argv, { LC_ALL: 'C' }, ['ignore', 'pipe', 'pipe']);
    return waitUntilReady(child).finally(() => stopHelper(child, () => {}));
  }
}

/** A volatile mount leaves an unreadable mark there, which would make the next mount fail, and `rm -r` too. */
const removeWorkFolder = (layer: string): void => attempt(() => removeTree(join(layer, 'work')));

function prepareLayer({ target, layer }: OverlayRequest): true {
  removeWorkFolder(layer);
  for (const name of ['upper', 'work']) mkdirSync(join(layer, name), { recursive: true, mode: 0o700 });
  rmSync(join(layer, 'lower'), { force: true });
  symlinkSync(target, join(layer, 'lower'));
  return true;
}

/**
 * Whether a command has put a link, or another kind of file, in the place of this path or of a folder above it. The
 * user's file is then out of reach, and mounting on its path would fail or follow the link.
 */
export function isReplacedInOverlay(path: string, overlays: readonly Overlay[]): boolean {
  const overlay = overlays.find(({ target }) => isWithin(path, target));
  if (!overlay) return false;
  return [path, ...parentsOf(path).filter((parent) => isWithin(parent, overlay.target))].some((real) => {
    const written = lstatOf(join(overlay.layer, 'upper', relative(overlay.target, real)));
    return written && !(lstatOf(real)?.isDirectory() ? written.isDirectory() : written.isFile());
  });
}
