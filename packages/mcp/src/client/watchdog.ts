import { spawn } from 'node:child_process';
import type { Environment } from '@helve/system';

/** Prints the ids of the processes that have the variable `$2`. A new session or a new parent does not shed it. */
const LIST_MARKED =
  process.platform === 'linux'
    ? 'grep -ls "$2=1" /proc/[0-9]*/environ | cut -d/ -f3'
    : `ps -axEww -o pid= -o command= | awk -v mark="$2" 'index($0, mark "=1") { print $1 }'`;

const SCRIPT = `
  left() { kill -s 0 -- "-$1" && echo "-$1"; ${LIST_MARKED}; }
  read -r _
  for signal in TERM 0 0 0 0 0 KILL KILL; do
    pids=$(left "$@")
    [ -n "$pids" ] || exit
    kill -s $signal -- $pids
    sleep 0.05
  done`;

/** A variable's name, for one server and all that it starts. */
export const newMark = (): string => `HELVE_MCP_${crypto.randomUUID().slice(0, 8)}`;

/**
 * Ends a server's process group, and whatever has `mark` set to 1, first by asking and then by force. It does so when
 * its input closes: when the returned function is called, or when this process dies, however it dies.
 */
export function startWatchdog(group: number, mark: string): () => Promise<unknown> {
  const watchdog = spawn('/bin/sh', ['-c', SCRIPT, 'helve-watchdog', String(group), mark], {
    stdio: ['pipe', 'ignore', 'ignore'],
    cwd: '/',
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? '/bin'}` } as Environment,
    detached: true,
  });
  const done = new Promise((resolve) => watchdog.on('exit', resolve).on('error', resolve));
  watchdog.stdin.on('error', () => {});
  return () => {
    watchdog.stdin.end();
    return done;
  };
}
