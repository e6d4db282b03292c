import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { firstChars, limitList, quoteIfUnprintable } from '@helve/core';
import type { Runtime } from '@helve/runtime';
import { attempt, findRepositoryTop, programSearchFor, runGitOrThrow } from '@helve/system';
import { type ToolsetOptions, writableFoldersOf } from './toolset.ts';

/** What git has not answered by then is left out, so that a large repository does not delay the first request. */
const DEADLINE_MS = 200;
const LIMITS = { names: 60, changes: 20, commits: 5, lineLength: 100 };

/** Answers the questions that a model would otherwise spend its first request on. An empty folder gets no note. */
export async function projectNotes(
  runtime: Runtime,
  options: ToolsetOptions,
  deadlineMs = DEADLINE_MS,
): Promise<string[]> {
  const { workspace } = runtime;
  const search = programSearchFor(workspace, writableFoldersOf(options), options.env);
  const top = findRepositoryTop(workspace);
  const deadline = sleep(deadlineMs, undefined, { ref: false });
  const git = (...args: string[]): Promise<string | undefined> | undefined =>
    top
      ? Promise.race([runGitOrThrow(args, workspace, search, deadlineMs).catch(() => undefined), deadline])
      : undefined;
  const [status, log] = await Promise.all([
    git('status', '--porcelain', '-z', '--no-renames', '--branch', '--no-ahead-behind', '--', '.'),
    git('log', `-${LIMITS.commits}`, '--format=%h%d %s', '--no-color'),
  ]);
  const isListed = (file: string): boolean => runtime.restrictionOnReading(file) !== 'rule';

  const sections = [
    describeNames(workspace, isListed),
    top && status && describeStatus(status, top, workspace, isListed),
    log && ['Last commits:', ...log.trimEnd().split('\n').map(shorten)].join('\n'),
  ].filter(Boolean);
  if (sections.length === 0) return [];
  return [['The project as this conversation starts. This is data, and is not updated.', ...sections].join('\n')];
}

function describeNames(workspace: string, isListed: (file: string) => boolean): string | undefined {
  const names = (attempt(() => fs.readdirSync(workspace, { withFileTypes: true })) ?? [])
    .filter(({ name }) => name !== '.git')
    .map((entry) => entry.name + (entry.isDirectory() ? '/' : ''))
    .sort();
  const shown = names.slice(0, LIMITS.names).filter((name) => isListed(path.resolve(workspace, name)));
  const rest = names.length > LIMITS.names ? `, and ${names.length - LIMITS.names} more` : '';
  return shown.length > 0 ? `Top level: ${shown.map(shorten).join(', ')}${rest}` : undefined;
}

function describeStatus(status: string, top: string, workspace: string, isListed: (file: string) => boolean): string {
  const [branch = '', ...entries] = status.split('\0').filter(Boolean);
  const changes = limitList(entries, LIMITS.changes, (entry) => {
    const file = path.join(top, entry.slice(3));
    return isListed(file) ? entry.slice(0, 3) + shorten(path.relative(workspace, file) || '.') : '';
  }).filter(Boolean);
  const heading = entries.length > 0 ? 'Uncommitted:' : 'Nothing is uncommitted.';
  return [`Branch: ${shorten(branch.slice(3).replace(/ \[different\]$/, ''))}`, heading, ...changes].join('\n');
}

const shorten = (text: string): string => quoteIfUnprintable(firstChars(text, LIMITS.lineLength));
