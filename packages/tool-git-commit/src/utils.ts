import { type Ending, limitList, quoteIfUnprintable } from '@helve/core';
import { z } from 'zod';
import { DEFAULT_SETTINGS, MAX_LISTED_ITEMS, MAX_NAMED_FILES } from './constants.ts';
import { fromRaw, type RawPath } from './git/paths.ts';
import {
  type Author,
  type ChangedFile,
  type CommitSettings,
  type Finding,
  type GitCommitSettings,
  gitCommitSettingsSchema,
} from './types.ts';

export function withDefaults(overrides: GitCommitSettings): CommitSettings {
  const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
  // The default tool is built at start-up, where a schema's first use would cost time.
  const error = given.length ? gitCommitSettingsSchema.safeParse(overrides).error : undefined;
  if (error) throw new TypeError(`GitCommit's settings are not valid:\n${z.prettifyError(error)}`);
  return { ...DEFAULT_SETTINGS, ...Object.fromEntries(given) };
}

/** Formats one indented item per line, followed by the number of items over the limit. */
export const formatList = (items: readonly string[], limit: number = MAX_LISTED_ITEMS): string =>
  limitList(items, limit)
    .map((item) => `  ${item}`)
    .join('\n');

export const formatPaths = (files: readonly { path: RawPath }[]): string =>
  formatList(files.map(({ path }) => quoteIfUnprintable(fromRaw(path))));

export const describeAuthor = ({ name, email }: Author): string => `${name} <${email}>`;

/** Names the files in which the commit includes changes that the agent did not make. */
export const describeOthersChanges = ({ paths, isUncertain }: { paths: string[]; isUncertain?: boolean }): string =>
  `It ${isUncertain ? 'may include' : 'includes'} changes that the agent did not make, in ${limitList(paths, MAX_NAMED_FILES, quoteIfUnprintable).join(', ')}.`;

export const describeBranch = (branch: string | null): string => branch ?? 'a detached HEAD';

export function describeChange({ status, path, oldPath, lines }: ChangedFile): string {
  const name = oldPath ? `${quoteIfUnprintable(oldPath)} -> ${quoteIfUnprintable(path)}` : quoteIfUnprintable(path);
  return `${status} ${name}${lines ? ` (+${lines.added} -${lines.removed})` : ''}`;
}

export function describeFinding({ path, line, what }: Finding): string {
  if (path === undefined) return `line ${line} of the message: ${what}`;
  return `${quoteIfUnprintable(path)}${line ? `:${line}` : ''}: ${what}`;
}

export const shellQuote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

export const hasSucceeded = ({ ending }: { ending: Ending }): boolean => ending.kind === 'exit' && ending.code === 0;

export const subjectOf = (message: string): string => message.split('\n', 1)[0]?.trim() ?? '';

/** Splits a list into batches whose total weight is at most `limit`. A heavier item gets a batch of its own. */
export function* batches<Item>(items: Iterable<Item>, weigh: (item: Item) => number, limit: number): Generator<Item[]> {
  let batch: Item[] = [];
  let weight = 0;
  for (const item of items) {
    if (batch.length && weight + weigh(item) > limit) {
      yield batch;
      [batch, weight] = [[], 0];
    }
    batch.push(item);
    weight += weigh(item);
  }
  if (batch.length) yield batch;
}
