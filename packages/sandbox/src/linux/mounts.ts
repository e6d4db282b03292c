import { mkdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isWithin, ToolError } from '@helve/core';
import { searchPath } from '@helve/system';
import type { HostEnvironment } from '../host-environment.ts';
import { isInAny, lstatOf, outermost, stampOf } from '../paths.ts';
import type { SandboxPlan } from '../types.ts';
import type { Masks } from './masks.ts';
import { hostSockets } from './sockets.ts';

/** Where the anchor mounts the /proc of the processes that commands share. */
const SHARED_PROC = '/dev/.proc';
/** Root may write these even without capabilities, and they act on the whole machine. */
const KERNEL_CONTROLS = ['sys', 'sysrq-trigger', 'irq', 'bus', 'fs', 'acpi', 'scsi', 'mtrr'];

export const ANCHOR_MOUNTS: string[][] = [
  ['--dev-bind', '/', '/'],
  ['--dev', '/dev'],
  ['--bind-try', '/dev/shm', '/dev/shm'],
  ['--proc', SHARED_PROC],
  ...KERNEL_CONTROLS.map((name) => ['--ro-bind-try', `/proc/${name}`, `${SHARED_PROC}/${name}`]),
  ['--remount-ro', '/dev'],
];

/** Folders that commands get their own of, as the machine's are full of sockets and other programs' secrets. */
const REPLACED = ['/tmp', '/run', '/dev/shm'];
/** Bubblewrap takes 9,000 arguments, and its time grows with the square of its mounts. */
const MOST_HIDDEN = 1000;

export interface Mounts {
  args: string[];
  /** A mount sticks to the file that was there when it was made. This changes when any of those files does. */
  identity: string;
}

type Mount = [option: string, source: string, target: string] | [option: '--tmpfs', target: string];

const bind =
  (option: string) =>
  (path: string): Mount => [option, path, path];

export async function mountsFor(plan: SandboxPlan, masks: Masks, host: HostEnvironment): Promise<Mounts> {
  const { scratch } = host;
  if (!lstatOf(scratch.sandboxTmp)) mkdirSync(scratch.sandboxTmp, { recursive: true, mode: 0o700 });
  const writable = plan.writable.filter(lstatOf);
  const restored = restoredPaths(plan, host);
  const brought = [...restored, ...writable];
  const isVisible = (path: string): boolean => !isInAny(path, REPLACED) || isInAny(path, brought);
  const sockets = hostSockets(plan, host);
  const hidden = outermost([...plan.hidden, ...sockets].filter((path) => lstatOf(path) && isVisible(path)));
  if (hidden.length > MOST_HIDDEN) {
    throw new ToolError(`The sandbox can hide ${MOST_HIDDEN} paths, not ${hidden.length}. Deny whole folders instead.`);
  }

  const places: Mount[] = [
    ['--dev-bind', '/dev', '/dev'],
    ['--bind', SHARED_PROC, '/proc'],
    ['--bind', scratch.sandboxTmp, '/tmp'],
    ...['/run', '/dev/shm', scratch.root].filter(lstatOf).map((path): Mount => ['--tmpfs', path]),
    ...restored.map(bind('--ro-bind')),
    // Being mounted on, `sandboxTmp` cannot be swapped for a link, whose target the next view would make writable.
    ...[...writable, scratch.tempDir, scratch.sandboxTmp].map(bind('--bind')),
  ];
  const mounts: Mount[] = [
    ['--ro-bind', '/', '/'],
    // A folder that is mounted on cannot be renamed, even after later mounts cover that one. Left uncovered, it would
    // be a file system of its own, and files could not be renamed into it.
    ...plan.pinned.map(bind('--ro-bind')),
    ...places.sort((a, b) => targetOf(a).length - targetOf(b).length),
    ...plan.readOnly.filter(lstatOf).map(bind('--ro-bind')),
    ...(await masks.over(hidden, plan)).map(({ source, target }): Mount => ['--ro-bind', source, target]),
  ];
  const stamps = mounts.map(targetOf).map(stampOf);
  const args = [...mounts.flat(), '--remount-ro', scratch.root];
  return { args, identity: [...args, ...stamps].join('\0') };
}

const targetOf = (mount: Mount): string => mount[2] ?? mount[1];

/** What a command needs of the replaced folders, if the user happens to keep it there. */
function restoredPaths(
  { folders, writable, network }: SandboxPlan,
  { env, home, inspector }: HostEnvironment,
): string[] {
  const installations = searchPath(env).map((folder) => (basename(folder) === 'bin' ? dirname(folder) : folder));
  const resolver = network ? [inspector.realPath('/etc/resolv.conf', '/')] : [];
  const needed = [...folders, home, ...installations, ...resolver]
    .filter((path) => isInAny(path, REPLACED) && (folders.includes(path) || !REPLACED.includes(path)))
    // With its neighbours, so that a write beside the workspace fails and does not vanish into the private /tmp.
    .map((path) => (isWithin(path, '/tmp') ? path.split('/', 3).join('/') : path));
  return outermost(needed).filter((path) => !isInAny(path, writable) && inspector.kindOf(path));
}
