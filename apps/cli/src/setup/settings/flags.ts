import fs from 'node:fs';
import path from 'node:path';
import { splitRules } from '@helve/policy';
import type { Flags } from '../flags.ts';
import { UsageError } from '../usage-error.ts';
import { type Entry, FIELDS, type Key } from './fields.ts';
import { readEntries } from './read.ts';

/** The environment and the flags as entries, checked as a file's are. */
export function flagEntries(flags: Flags, onProblem: (text: string) => void): Entry[] {
  const given: [source: string, Key, (string | undefined)[] | undefined][] = [
    [
      'ANTHROPIC_BASE_URL',
      'baseUrl',
      [flags.baseUrl ? undefined : process.env.ANTHROPIC_BASE_URL?.trim() || undefined],
    ],
    ['--base-url', 'baseUrl', [flags.baseUrl]],
    ['ANTHROPIC_MODEL', 'model', [process.env.ANTHROPIC_MODEL?.trim() || undefined]],
    ['--model', 'model', [flags.model]],
    ['--effort', 'effort', [flags.effort]],
    ['--permission-mode', 'permissions.defaultMode', [flags.permissionMode]],
    ['--sandbox', 'sandbox.mode', [flags.sandbox]],
    ['--allowedTools', 'permissions.allow', flags.allowedTools?.flatMap(splitRules)],
    ['--disallowedTools', 'permissions.deny', flags.disallowedTools?.flatMap(splitRules)],
    [
      '--add-dir',
      'permissions.additionalDirectories',
      flags.addDir?.map((folder) => existingFolder('--add-dir', folder)),
    ],
  ];
  const entries = given.flatMap(([source, key, values = []]) =>
    values.filter((value) => value !== undefined).map((value) => checked({ key, value, source })),
  );
  return [...entries, ...(flags.mcpConfig ?? []).flatMap((file) => serversFrom(file, onProblem))];
}

export const workspaceOf = (flags: Flags): string => existingFolder('--cwd', flags.cwd ?? '.');

function existingFolder(flag: string, folder: string): string {
  if (fs.existsSync(folder) && fs.statSync(folder).isDirectory()) return fs.realpathSync(folder);
  throw new UsageError(`${flag}: ${folder} is not a folder.`);
}

function checked(entry: Entry & { key: Key }): Entry {
  const [issue] = FIELDS[entry.key].schema().safeParse(entry.value).error?.issues ?? [];
  if (issue) throw new UsageError(`${entry.source} ${JSON.stringify(entry.value)}: ${issue.message}`);
  return entry;
}

function serversFrom(file: string, onProblem: (text: string) => void): Entry[] {
  if (!fs.existsSync(file)) throw new UsageError(`--mcp-config: there is no file ${file}.`);
  const entries = readEntries(path.resolve(file), { only: 'mcpServers', onProblem });
  if (!entries.length) onProblem(`${file} names no servers. It should hold {"mcpServers": {"NAME": {"command": …}}}.`);
  return entries;
}
