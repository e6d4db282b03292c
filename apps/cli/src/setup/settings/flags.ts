import fs from 'node:fs';
import path from 'node:path';
import { splitRules } from '@helve/policy';
import type { Flags } from '../flags.ts';
import { UsageError } from '../usage-error.ts';
import { type Entry, FIELDS, type Key } from './fields.ts';
import { withAnyDepthRule } from './path-rules.ts';
import { parseEntries, type ReadOptions, type Reporter, readEntries } from './read.ts';

/** The environment and the flags as entries, checked as a file's are. */
export function flagEntries(flags: Flags, reporter: Reporter): Entry[] {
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
    [
      '--dangerously-skip-permissions',
      'permissions.defaultMode',
      flags.dangerouslySkipPermissions ? ['bypassPermissions'] : [],
    ],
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
  return [
    ...(flags.settings ?? []).flatMap((value) => settingsFrom(value, reporter)),
    ...entries,
    ...(flags.mcpConfig ?? []).flatMap((value) => serversFrom(value, reporter)),
  ];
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

/** The flag's value is JSON, or the path of a file. */
function entriesFrom(flag: string, value: string, options: ReadOptions): Entry[] {
  if (value.trimStart().startsWith('{')) return parseEntries(flag, value, options);
  if (!fs.existsSync(value)) throw new UsageError(`${flag}: there is no file ${value}.`);
  return readEntries(path.resolve(value), options);
}

function settingsFrom(value: string, reporter: Reporter): Entry[] {
  const entries = entriesFrom('--settings', value, reporter);
  return path.resolve(value).includes('/.claude/') ? entries.flatMap(withAnyDepthRule) : entries;
}

function serversFrom(value: string, reporter: Reporter): Entry[] {
  const entries = entriesFrom('--mcp-config', value, { ...reporter, only: ['mcpServers'] });
  if (!entries.length) {
    reporter.onProblem(`${value} names no servers. It should hold {"mcpServers": {"NAME": {"command": …}}}.`);
  }
  return entries;
}
