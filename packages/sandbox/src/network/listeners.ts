import { readdirSync, readlinkSync } from 'node:fs';
import type { Destination } from '@helve/core/guard';
import { attempt } from '@helve/system';
import { readTextOrEmpty } from '../paths.ts';

/** A listening TCP socket, with an address at which it can be reached. */
export interface Listener extends Destination {
  inode: string;
}

/** Captures the local address, port and inode of a row whose state is 0A, which means listening. */
const LISTENING_ROW = /^ *\d+: (\w+):(\w+) \S+ 0A(?: +\S+){5} +(\d+)/gm;

/** Lists the listening sockets in the network namespace of a process, those for IPv4 first. */
export function listenersOf(pid: number): Listener[] {
  const table = ['tcp', 'tcp6'].map((name) => readTextOrEmpty(`/proc/${pid}/net/${name}`)).join('');
  return [...table.matchAll(LISTENING_ROW)].map(([, address = '', port = '', inode = '']) => ({
    host: hostOf(address),
    port: Number.parseInt(port, 16),
    inode,
  }));
}

/** The table has 32-bit words in little-endian order. An IPv4 address is the last word, also in an IPv6 socket. */
function hostOf(hex: string): string {
  const address = Buffer.from(hex.slice(-8), 'hex').reverse().join('.');
  if (address.startsWith('127.')) return address;
  return hex.length > 8 ? '::1' : '127.0.0.1';
}

/** Returns the inodes of the sockets that these processes have open. */
export function socketsOf(pids: readonly number[]): Set<string> {
  // A process can exit, or close a file, while it is being read.
  const links = pids.flatMap((pid) =>
    (attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? []).map((fd) =>
      attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`)),
    ),
  );
  return new Set(links.flatMap((link) => /^socket:\[(\d+)\]$/.exec(link ?? '')?.[1] ?? []));
}
