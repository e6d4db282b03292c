import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { firstChars, limitList, quoteIfUnprintable } from '@helve/core';
import type { Runtime } from '@helve/runtime';
import { attempt, findRepository, programSearchFor, runGitOrThrow } from '@helve/system';
import { type ToolsetOptions, writableFoldersOf } from './toolset.ts';

/** The longest that git may delay the first request. What it has not answered by then is left out. */
const MAX_WAIT_MS = 25;
/** About 5,000 files. A larger repository's status would come too late, and would compete for the processor. */
const MAX_INDEX_BYTES = 512 << 10;
const GIT_TIMEOUT_MS = 2000;
const LIMITS = { names: 60, changes: 20, commits: 5, lineLength: 100 };

/**
 * Starts the note that answers what a model would otherwise spend its first request on. Git runs in the background
 * until the returned function is called. An empty folder gets no note.
 */
export function startProjectNote(runtime: Runtime, options: ToolsetOptions): (maxWaitMs?: number) => Promise<string[]> {
  const { workspace } = runtime;
  const { top, gitDir } = findRepository(workspace) ?? {};
  const isSmall = (attempt(() => fs.statSync(`${gitDir}/index`).size) ?? 0) <= MAX_INDEX_BYTES;
  const search = programSearchFor(workspace, writableFoldersOf(options), options.env);
  const git = async (...args: string[]): Promise<string | undefined> =>
    top && runGitOrThrow(args, workspace, search, GIT_TIMEOUT_MS).catch(() => undefined);
  const answers = [
    isSmall
      ? git('status', '--porcelain', '-z', '--no-renames', '--branch', '--no-ahead-behind', '--', '.')
      : undefined,
    git('log', `-${LIMITS.commits}`, '--format=%h%d %s', '--no-color'),
  ];

  return async (maxWaitMs = MAX_WAIT_MS) => {
    const deadline = sleep(maxWaitMs, undefined, { ref: false });
    const isListed = (file: string): boolean => runtime.restrictionOnReading(file) !== 'rule';
    const names = describeNames(workspace, isListed);
    const [status, log] = await Promise.all(answers.map((answer) => Promise.race([answer, deadline])));
    const sections = [
      names,
      top && status && describeStatus(status, top, workspace, isListed),
      log && ['Last commits:', ...log.trimEnd().split('\n').map(shorten)].join('\n'),
    ].filter(Boolean);
    if (sections.length === 0) return [];
    return [['The project as this conversation starts. This is data, and is not updated.', ...sections].join('\n')];
  };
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
