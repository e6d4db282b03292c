import { mkdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { ToolError } from '@helve/core';
import { isInAny, isWithin } from '@helve/core/guard';
import { searchPath } from '@helve/system';
import type { HostEnvironment } from '../host-environment.ts';
import { fingerprintOf, lstatOf, outermost, PRIVATE_FOLDERS } from '../paths.ts';
import type { SandboxPlan } from '../types.ts';
import { hostSockets } from './host-sockets.ts';
import type { Masks } from './masks.ts';
import { isReplacedInOverlay } from './overlays.ts';

/** Where the init process mounts the /proc that all commands share. */
const SHARED_PROC = '/dev/.proc';
/** Root can write to these parts of /proc even without capabilities, and they affect the whole machine. */
const KERNEL_CONTROLS = ['sys', 'sysrq-trigger', 'irq', 'bus', 'fs', 'acpi', 'scsi', 'mtrr'];

export const INIT_MOUNTS: string[][] = [
  ['--dev-bind', '/', '/'],
  ['--dev', '/dev'],
  ['--bind-try', '/dev/shm', '/dev/shm'],
  ['--proc', SHARED_PROC],
  ...KERNEL_CONTROLS.map((name) => ['--ro-bind-try', `/proc/${name}`, `${SHARED_PROC}/${name}`]),
  ['--remount-ro', '/dev'],
];

/** Bubblewrap accepts at most 9,000 arguments, and its start-up time grows with the square of the number of mounts. */
const MAX_HIDDEN_PATHS = 1000;

export interface Mounts {
  args: string[];
  /** A mount stays attached to the file that existed when it was made, so this key changes when any such file does. */
  cacheKey: string;
}

type Mount = [option: string, source: string, target: string] | [option: '--tmpfs' | '--remount-ro', target: string];

const bind =
  (option: string) =>
  (path: string): Mount => [option, path, path];

export async function mountsFor(plan: SandboxPlan, masks: Masks, host: HostEnvironment): Promise<Mounts> {
  const { scratch } = host;
  if (!lstatOf(scratch.sandboxTmp)) mkdirSync(scratch.sandboxTmp, { recursive: true, mode: 0o700 });
  const writable = plan.writable.filter(lstatOf);
  const restored = restoredPaths(plan, host);
  const { overlays = [], readOnly = [] } = plan.toolFolders ?? {};
  const mounted = [...restored, ...writable, ...overlays.map(({ target }) => target)];
  const isVisible = (path: string): boolean =>
    (!isInAny(path, PRIVATE_FOLDERS) || isInAny(path, mounted)) && !isReplacedInOverlay(path, overlays);
  const sockets = hostSockets(plan, host);
  const hidden = outermost([...plan.hidden, ...sockets].filter((path) => lstatOf(path) && isVisible(path)));
  if (hidden.length > MAX_HIDDEN_PATHS) {
    throw new ToolError(
      `The sandbox can hide ${MAX_HIDDEN_PATHS} paths, not ${hidden.length}. Deny whole folders instead.`,
    );
  }

  const folderMounts: Mount[] = [
    ['--dev-bind', '/dev', '/dev'],
    ['--bind', SHARED_PROC, '/proc'],
    ['--bind', scratch.sandboxTmp, '/tmp'],
    ...['/run', '/dev/shm', scratch.root].filter(lstatOf).map((path): Mount => ['--tmpfs', path]),
    ...restored.map(bind('--ro-bind')),
    ...overlays.map(({ source, target }): Mount => ['--bind', source, target]),
    ...readOnly.filter((path) => lstatOf(path)?.isDirectory() && isVisible(path)).map(bind('--ro-bind')),
    // As a mount point, `sandboxTmp` cannot be replaced by a link whose target a later mount would make writable.
    ...[...writable, scratch.tempDir, scratch.sandboxTmp].map(bind('--bind')),
  ];
  const mounts: Mount[] = [
    ['--ro-bind', '/', '/'],
    // A mount point cannot be renamed, even after later mounts cover it. These mounts must be covered, or each would be
    // a separate file system, and files could not be renamed into it.
    ...plan.pinned.map(bind('--ro-bind')),
    ...folderMounts.sort((a, b) => targetOf(a).length - targetOf(b).length),
    ...plan.readOnly.filter(lstatOf).map(bind('--ro-bind')),
    ...storeMounts(plan),
    ...(await masks.mountsOver(hidden, plan)).map(({ source, target }): Mount => ['--ro-bind', source, target]),
  ];
  const fingerprints = mounts.map(targetOf).map(fingerprintOf);
  const args = [...mounts.flat(), '--remount-ro', scratch.root, ...(plan.hasOwnLoopback ? ['--unshare-net'] : [])];
  return { args, cacheKey: [...args, ...fingerprints].join('\0') };
}

const targetOf = (mount: Mount): string => mount[2] ?? mount[1];

/** Hides the tools' stores, except for the folders that this command uses. */
function storeMounts({ toolFolders }: SandboxPlan): Mount[] {
  if (!toolFolders || !lstatOf(toolFolders.stores)) return [];
  const { stores, plain } = toolFolders;
  return [['--tmpfs', stores], ...plain.map(bind('--bind')), ['--remount-ro', stores]];
}

/** Lists the paths inside the private folders that a command still needs, such as a workspace in /tmp. */
function restoredPaths(
  { folders, writable, network }: SandboxPlan,
  { env, home, inspector }: HostEnvironment,
): string[] {
  const installations = searchPath(env).map((folder) => (basename(folder) === 'bin' ? dirname(folder) : folder));
  const resolver = network ? [inspector.realPath('/etc/resolv.conf', '/')] : [];
  const needed = [...folders, home, ...installations, ...resolver]
    .filter((path) => isInAny(path, PRIVATE_FOLDERS) && (folders.includes(path) || !PRIVATE_FOLDERS.includes(path)))
    // Mount the whole top folder, so that a write next to the workspace fails instead of going to the private /tmp.
    .map((path) => (isWithin(path, '/tmp') ? path.split('/', 3).join('/') : path));
  return outermost(needed).filter((path) => !isInAny(path, writable) && inspector.kindOf(path));
}
