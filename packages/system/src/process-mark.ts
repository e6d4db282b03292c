// A mark is a number that a process passes on to its descendants, so that they can all be found and ended later.
//
// A process carries it in one of two ways. The portable one is an environment variable. A shell on Linux uses the limit
// on file locks instead, which the kernel no longer enforces and which also survives `env -i`. Both survive `setsid`
// and a double fork, unlike a process group or a parent id.
import type { Environment } from './environment.ts';

export const MARK_VARIABLE = 'HELVE_COMMAND';

const isLinux = process.platform === 'linux';

/** Returns a mark of ten digits. An owner of several processes can append up to eight digits to tell them apart. */
export const newMark = (): string => String(Math.floor(1e9 + Math.random() * 8e9));

/** The variable that marks a program which is started without a shell. */
export const markVariables = (mark: string): Environment => ({ [MARK_VARIABLE]: mark });

/** A bash command that marks the shell which runs it. */
export const markShellScript = (mark: string): string =>
  isLinux ? `ulimit -Sx ${mark} 2>/dev/null` : `export ${MARK_VARIABLE}=${mark}`;

/** A shell command that prints the ids of the processes whose mark starts with `prefix`. */
export function listMarkedScript(prefix: string): string {
  // The brackets keep the pattern from matching the command line of the search itself.
  const variable = `${MARK_VARIABLE}[=]${prefix}`;
  if (!isLinux) return `ps -axEww -o pid= -o command= | awk '/${variable}/ { print $1 }'`;
  const files = '/proc/[0-9]*/limits /proc/[0-9]*/environ';
  return `grep -ls -e '^Max file locks  *${prefix}' -e '${variable}' ${files} | cut -d/ -f3`;
}
