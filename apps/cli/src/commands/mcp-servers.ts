// `helve mcp add`, `remove`, `login` and `logout`. None of them starts a server.
import { print, warn } from '../frontends/print.ts';
import { loadSetup } from '../setup/definitions/load.ts';
import { serverEntries } from '../setup/extensions/load.ts';
import { logInTo, logOutOf, type ServerEntries } from '../setup/extensions/mcp.ts';
import type { Flags } from '../setup/flags.ts';
import { workspaceOf } from '../setup/settings/flags.ts';
import { addServer, removeServer, type ServerScope } from '../setup/settings/servers.ts';
import { shutdownSignal } from '../setup/shutdown.ts';
import { UsageError } from '../setup/usage-error.ts';

interface AddOptions extends Pick<Flags, 'cwd'> {
  scope?: ServerScope;
  transport?: 'stdio' | 'http' | 'sse';
  env?: string[];
  header?: string[];
}

export function add(name: string, words: string[], options: AddOptions): number {
  if (!/^[\w.-]+$/.test(name))
    throw new UsageError(
      `A server's name may hold only letters, digits, "_", "." and "-". Write: helve mcp add NAME URL`,
    );
  const file = addServer(workspaceOf(options), options.scope ?? 'local', name, entryFor(words, options));
  print(`Added ${name} to ${file}: ${words.join(' ')}\n\`helve mcp list\` checks that it connects.`);
  return 0;
}

export function remove(name: string, scope: ServerScope | undefined, flags: Flags): number {
  print(`Removed ${name} from ${removeServer(workspaceOf(flags), scope, name)}.`);
  return 0;
}

export async function login(name: string, flags: Flags): Promise<number> {
  const showUrl = (url: string): void =>
    print(`Log in to ${name} in your browser. If it does not open, go to:\n${url}`);
  await logInTo(await loadEntries(flags), name, showUrl, shutdownSignal);
  print(`Logged in to ${name}.`);
  return 0;
}

export async function logout(name: string, flags: Flags): Promise<number> {
  print(logOutOf(await loadEntries(flags), name) ? `Logged out of ${name}.` : `No login is stored for ${name}.`);
  return 0;
}

async function loadEntries(flags: Flags): Promise<ServerEntries> {
  const { settings } = await loadSetup({ workspace: workspaceOf(flags), flags, onProblem: warn });
  return serverEntries(settings);
}

function entryFor([target = '', ...args]: string[], { transport, env, header }: AddOptions): object {
  const isUrl = /^https?:\/\//i.test(target);
  const type = transport ?? (isUrl ? 'http' : 'stdio');
  if (type === 'stdio') {
    if (header) throw new UsageError('--header is for a server with a URL. Give a program its values with --env.');
    if (!target.trim()) throw new UsageError('The command is empty.');
    return { type, command: target, args, ...(env && { env: pairsOf(env, '=', '--env NAME=VALUE') }) };
  }
  if (!isUrl || args.length) throw new UsageError('Give one address that starts with http:// or https://.');
  if (env) throw new UsageError('--env is for a local program. Give a server with a URL its values with --header.');
  return { type, url: target, ...(header && { headers: pairsOf(header, ':', '--header "Name: value"') }) };
}

function pairsOf(texts: string[], separator: string, usage: string): Record<string, string> {
  return Object.fromEntries(
    texts.map((text) => {
      const at = text.indexOf(separator);
      if (at < 1) throw new UsageError(`A name or a value is missing. Write ${usage}.`);
      return [text.slice(0, at).trim(), text.slice(at + 1).trim()];
    }),
  );
}
