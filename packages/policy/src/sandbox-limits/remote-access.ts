// Recognises the commands that cannot reach their server from the sandbox, as it is configured.

import { join } from 'node:path';
import { isInAny } from '@helve/core/guard';
import { isHidden } from '../access/secrets.ts';
import { textsOf, trustedProgramName } from '../command/args.ts';
import { isOneOf } from '../command/lookup.ts';
import type { ShellCommand } from '../command/types.ts';
import type { PolicyContext } from '../context.ts';
import { displayPath } from '../paths/locations.ts';
import { asGit, type GitCommand, repositoryTopOf } from '../programs/git.ts';
import { parseOptions } from '../programs/options.ts';

const TRANSFER_FLAGS =
  '-bjosX= --branch= --depth= --deepen= --filter= --jobs= --origin= --push-option= --shallow-since= --strategy=';
const SSH_URL = /^(\w+\+)?ssh:\/\/|^[^/:]+:(?!\/\/|:)/;
const NO_NETWORK = 'needs the network, which is closed in the sandbox';
const NO_SSH = 'uses SSH, which does not work in the sandbox';
const NO_CREDENTIALS = 'needs your credentials, which the sandbox hides';

/** Says what the command needs and the sandbox lacks, as the rest of a sentence that starts with the command. */
export async function missingRemoteAccess(command: ShellCommand, context: PolicyContext): Promise<string | undefined> {
  const name = trustedProgramName(command.args);
  if (name === 'gh') return missingForGh(command, context);
  if (isOneOf(name, 'ssh scp sftp')) {
    const hasDestination = textsOf(command.args.slice(1)).some((word) => !word.startsWith('-'));
    return hasDestination && context.network !== true ? NO_SSH : undefined;
  }
  const git = name === 'git' && asGit(command);
  if (!git || !isOneOf(git.subcommand, 'push fetch pull ls-remote clone')) return undefined;
  for (const url of await remoteUrls(git, context)) {
    const missing = await missingForUrl(url, git, command, context);
    if (missing) return missing;
  }
  return undefined;
}

function missingForGh(command: ShellCommand, context: PolicyContext): string | undefined {
  const words = textsOf(command.args.slice(1));
  if (isOneOf(words[0] ?? 'help', 'help version completion') || words.includes('--help')) return undefined;
  if (!context.network) return NO_NETWORK;
  const hasToken = ['GH_TOKEN', 'GITHUB_TOKEN', 'GH_ENTERPRISE_TOKEN'].some((name) => isSet(name, command, context));
  return hasToken || !isHidden(join(context.home, '.config/gh/hosts.yml'), context) ? undefined : NO_CREDENTIALS;
}

/** `url` is empty if it is not known. */
async function missingForUrl(
  url: string,
  { subcommand, cwd = '/', settings }: GitCommand,
  command: ShellCommand,
  context: PolicyContext,
): Promise<string | undefined> {
  const { network, inspector, home } = context;
  const isPush = subcommand === 'push';
  if (SSH_URL.test(url)) {
    // The proxy carries no SSH. With an open network, a key that the sandbox does not hide is enough.
    const mayHaveKey = async (): Promise<boolean> =>
      isSet('GIT_SSH_COMMAND', command, context) ||
      settings.some((each) => /^core\.sshcommand=/i.test(each)) ||
      inspector.entries(join(home, '.ssh')).some(({ name }) => !isHidden(join(home, '.ssh', name), context)) ||
      !!(await inspector.git(['config', 'core.sshCommand'], cwd));
    return network === true && (await mayHaveKey()) ? undefined : NO_SSH;
  }
  if (url && !/^(?!file:)[\w+]+:/.test(url)) {
    const folder = inspector.realPath(url.replace(/^file:\/\//, ''), repositoryTopOf(cwd, inspector) ?? cwd);
    const writable = [...context.folders, ...context.writablePaths, context.tempDir];
    const isReadOnly = inspector.kindOf(folder) && !isInAny(folder, writable);
    return isPush && isReadOnly
      ? `writes to ${displayPath(folder, context)}, which the sandbox does not allow`
      : undefined;
  }
  if (network === true || !(url || isPush)) return undefined;
  if (!network) return NO_NETWORK;
  return isPush && !/^https?:\/\/[^/]+:[^/]+@/.test(url) ? NO_CREDENTIALS : undefined;
}

/** The URLs that the command contacts, with `insteadOf` applied. An empty one stands for a URL that is not known. */
async function remoteUrls({ subcommand, args, cwd }: GitCommand, { inspector }: PolicyContext): Promise<string[]> {
  const { operands, has } = parseOptions(args, TRANSFER_FLAGS);
  const [named] = operands;
  if (has('--help', '-h')) return [];
  if (cwd === undefined || named?.computed) return [''];
  const lines = async (...words: string[]): Promise<string[]> =>
    (await inspector.git(words, cwd))?.split('\n').filter(Boolean) ?? [];
  const isPush = subcommand === 'push';

  async function defaultRemotes(): Promise<string[]> {
    if (!isPush && has('--all')) return lines('remote');
    const [branch] = await lines('symbolic-ref', '--quiet', 'HEAD');
    const format = `--format=%(${isPush ? 'push' : 'upstream'}:remotename)`;
    const [remote = 'origin'] = branch ? await lines('for-each-ref', format, branch) : [];
    return [remote];
  }

  async function urlsOf(remote: string): Promise<string[]> {
    const urls = await lines('remote', 'get-url', ...(isPush ? ['--push', '--all'] : []), '--', remote);
    if (urls.length > 0) return urls;
    const [rewritten = remote] = await lines('ls-remote', '--get-url', '--', remote);
    return [/[/:]|^\./.test(rewritten) ? rewritten : ''];
  }

  return (await Promise.all((named ? [named.text] : await defaultRemotes()).map(urlsOf))).flat();
}

const isSet = (name: string, { variables }: ShellCommand, { env }: PolicyContext): boolean =>
  !!env[name] || variables.some((variable) => variable.name === name);
