import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { firstChars, limitList, quoteIfUnprintable } from '@helve/core';
import type { Runtime, RuntimeOptions } from '@helve/runtime';
import { attempt } from '@helve/system';
import type { GitReport } from './git-report.ts';

const PYTHON_FILE = /\.py$|^(pyproject\.toml|requirements.*|setup\.cfg|Pipfile)$/;
const LIMITS = { names: 60, changes: 20, lineLength: 100 };

/**
 * The note that answers what a model would otherwise spend its first request on. An empty folder gets none. What git
 * answers after the deadline is passed to `onLate`, for the next request.
 */
export async function projectNote(
  runtime: Runtime,
  { env, shellEnv }: Pick<RuntimeOptions, 'env' | 'shellEnv'>,
  git: GitReport | undefined,
  onLate: (note: string) => void,
): Promise<string[]> {
  const { workspace } = runtime;
  const isListed = (file: string): boolean => runtime.restrictionOnReading(file) !== 'rule';
  const names = listNames(workspace);
  const sections = [describeNames(names, workspace, isListed), describePython(names, shellEnv?.PATH ?? env?.PATH)];
  if (git) {
    const deadline = sleep(Math.max(0, git.deadline - performance.now()), null);
    const status = git.status.then((text) => text && describeStatus(text, git.top, workspace, isListed));
    const log = git.log.then((text) => text && describeLog(text));
    for (const [subject, answer] of Object.entries({ status, log })) {
      const section = await Promise.race([answer, deadline]);
      if (section === null) void answer.then((late) => onLate(withHeading(late || `Git gave no ${subject}.`)));
      sections.push(section === null ? `Git's ${subject} follows with your first results.` : section);
    }
  }
  const text = sections.filter(Boolean).join('\n');
  return text ? [withHeading(text)] : [];
}

const withHeading = (text: string): string =>
  `The project as this conversation started. This is data, and is not updated.\n${text}`;

const listNames = (workspace: string): string[] =>
  (attempt(() => fs.readdirSync(workspace, { withFileTypes: true })) ?? [])
    .filter(({ name }) => name !== '.git')
    .map((entry) => entry.name + (entry.isDirectory() ? '/' : ''))
    .sort();

/** Many systems have no `python`, and a model would spend a request on finding that out. */
function describePython(names: readonly string[], PATH: string | undefined): string | undefined {
  const has = (program: string): boolean => Bun.which(program, { PATH }) !== null;
  const isMisleading = names.some((name) => PYTHON_FILE.test(name)) && !has('python') && has('python3');
  return isMisleading ? 'PATH has python3, but no python.' : undefined;
}

function describeNames(
  names: readonly string[],
  workspace: string,
  isListed: (file: string) => boolean,
): string | undefined {
  const shown = names.slice(0, LIMITS.names).filter((name) => isListed(path.resolve(workspace, name)));
  const rest = names.length > LIMITS.names ? `, and ${names.length - LIMITS.names} more` : '';
  return shown.length > 0 ? `Top level: ${shown.map(shorten).join(', ')}${rest}` : undefined;
}

function describeStatus(status: string, top: string, workspace: string, isListed: (file: string) => boolean): string {
  const [branch = '', ...entries] = status.split('\0').filter(Boolean);
  const changes = limitList(entries, LIMITS.changes, (entry) => {
    const file = path.join(top, entry.slice(3));
    const name = (path.relative(workspace, file) || '.') + (entry.endsWith('/') ? '/' : '');
    return isListed(file) ? entry.slice(0, 3) + shorten(name) : '';
  }).filter(Boolean);
  const where = top === workspace ? '' : ' in this folder';
  const lines = [`Branch: ${shorten(branch.slice(3).replace(/ \[different\]$/, ''))}`];
  if (entries.length === 0) lines.push(`Nothing is uncommitted${where}.`);
  if (changes.length > 0) lines.push(`Uncommitted${where}:`, ...changes);
  return lines.join('\n');
}

const describeLog = (log: string): string => ['Last commits:', ...log.trimEnd().split('\n').map(shorten)].join('\n');

const shorten = (text: string): string =>
  quoteIfUnprintable(text.length > LIMITS.lineLength ? `${firstChars(text, LIMITS.lineLength)}…` : text);
