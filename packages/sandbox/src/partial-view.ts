// On Linux, a command sees only the sandbox's processes and servers. It gets no error for that, so an empty list or a
// refused connection would pass for the state of the machine.
import { basename } from 'node:path';
import { limitList } from '@helve/core';
import { listenersOf } from './network/listeners.ts';
import { RUN_OUTSIDE } from './symptoms.ts';
import type { SandboxPlan } from './types.ts';

const PROCESS_LISTERS = /^(ps|pgrep|pidof|pstree|top|lsof|fuser)$/;
const SOCKET_LISTERS = /^(ss|netstat)$/;

/** Clients, with the port that they use on this machine if they are given no address. */
const CLIENTS: Record<string, number | undefined> = {
  ...{ curl: undefined, wget: undefined, http: undefined, nc: undefined, ncat: undefined, telnet: undefined },
  ...{ psql: 5432, pg_isready: 5432, mysql: 3306, mysqladmin: 3306, 'redis-cli': 6379, mongosh: 27017 },
};

/** Their errors seldom name the port in the last lines, which are all that a pipe into `tail` leaves. */
const INSTALLERS = /^(npm|npx|pnpm|yarn|bun|pip3?|uv)$/;
const REGISTRY = /(?:^| )(?:--registry|--[\w-]*index(?:-url)?|-i)[ =](\S+)/;

const LOOPBACK_HOST = /\b(?:localhost|127\.0\.0\.1|0\.0\.0\.0)\b|::1\b/;
const PORT = /(?:(?:localhost|127\.0\.0\.1|0\.0\.0\.0|::1\]?)(?:[:/ ]|', )|\bport[ =:]+|(?<!\S)-p ?)(\d{2,5})\b/gi;
export const CONNECTION_REFUSED =
  /ECONNREFUSED|Connection ?refused|(?:Failed|Unable|Could(?: not|n't)|Can't) (?:to )?connect|npm (?:error|ERR!).* If you are behind a proxy/i;

/** The system's own error as Python and others print it, or the end of npm's. The title of a test does not match. */
const REFUSED_WITHOUT_PORT = /^ECONNREFUSED|code: .ECONNREFUSED|[\]:] Connection refused|^npm \S+ If you are behind/;

const ONLY_INSIDE = 'the sandbox reaches only servers that were started inside it';
const MAX_NAMED_PORTS = 8;

interface Command {
  name: string;
  args: string;
}

/** `sandboxPid` is a process in the sandbox's network namespace. */
export function partialViewHint(errors: string, plan: SandboxPlan, sandboxPid: number): string | undefined {
  const commands = (plan.commands ?? []).map(([program = '', ...args]) => ({
    name: basename(program),
    args: args.join(' '),
  }));
  const loopback = !plan.network && loopbackHint(errors, commands, plan.hasOwnLoopback ? undefined : sandboxPid);
  if (loopback) return loopback;
  const lister = commands.find(
    ({ name }) => PROCESS_LISTERS.test(name) || (!plan.network && SOCKET_LISTERS.test(name)),
  );
  return lister && `${lister.name} sees only what was started inside the sandbox. ${RUN_OUTSIDE}`;
}

/** Compares the ports that the command tried with those that the machine and the sandbox listen on. */
function loopbackHint(errors: string, commands: Command[], sandboxPid?: number): string | undefined {
  const probed = commands.flatMap(probedPorts);
  const refusals = errors.split('\n').filter((line) => CONNECTION_REFUSED.test(line));
  const registries = commands.flatMap(({ name, args }) =>
    INSTALLERS.test(name) ? portsIn(REGISTRY.exec(args)?.[1] ?? '') : [],
  );
  if (probed.length + refusals.length + registries.length === 0) return undefined;
  const inSandbox = sandboxPid ? portsOf(sandboxPid) : [];
  const onlyOnMachine = [...new Set(portsOf(process.pid))].filter((port) => !inSandbox.includes(port));
  const tried = [...probed, ...registries, ...refusals.flatMap(portsIn)];

  const port = tried.find((each) => onlyOnMachine.includes(each));
  if (port) {
    return `A server on the machine listens on port ${port}, but ${ONLY_INSIDE}. ${allowPort(port)}`;
  }
  const closed = probed.find((each) => !inSandbox.includes(each));
  if (closed) return `The sandbox sees only its own servers. Outside it, the machine has none on port ${closed}.`;
  if (tried.length > 0 || onlyOnMachine.length === 0 || !refusals.some((line) => REFUSED_WITHOUT_PORT.test(line)))
    return undefined;
  const ports = limitList(onlyOnMachine.sort((a, b) => a - b).map(String), MAX_NAMED_PORTS).join(', ');
  return `A connection was refused, and ${ONLY_INSIDE}. It may have been meant for one of the machine's ports (${ports}). ${allowPort('PORT')}`;
}

const allowPort = (port: number | string): string =>
  `The user can add localhost:${port} to sandbox.network.allowedDomains. ${RUN_OUTSIDE}`;

const portsOf = (pid: number): number[] => listenersOf(pid).map(({ port }) => port);

const portsIn = (text: string): number[] => [...text.matchAll(PORT)].map(([, port]) => Number(port));

function probedPorts({ name, args }: Command): number[] {
  if (!Object.hasOwn(CLIENTS, name)) return [];
  const usual = CLIENTS[name];
  const namesHost = /(^| )(-h|--host)|:\/\//.test(args);
  if (!LOOPBACK_HOST.test(args) && (!usual || namesHost)) return [];
  const named = portsIn(args);
  return named.length > 0 ? named : [usual ?? (args.includes('https:') ? 443 : 80)];
}
