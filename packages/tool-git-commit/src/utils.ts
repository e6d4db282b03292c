import { z } from 'zod';
import { DEFAULT_SETTINGS, LISTED_ITEMS } from './constants.ts';
import {
  type Author,
  type ChangedFile,
  type Finding,
  type GitCommitSettings,
  gitCommitSettingsSchema,
  type Settings,
} from './types.ts';

export function withDefaults(overrides: GitCommitSettings): Settings {
  const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
  // The default tool is built at start-up, where a schema's first use would cost time.
  const error = given.length ? gitCommitSettingsSchema.safeParse(overrides).error : undefined;
  if (error) throw new TypeError(`GitCommit's settings are not valid:\n${z.prettifyError(error)}`);
  return { ...DEFAULT_SETTINGS, ...Object.fromEntries(given) };
}

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

/** One indented item a line, and a count of those that do not fit. */
export function listOf(items: readonly string[], limit: number = LISTED_ITEMS): string {
  const rest = items.length > limit ? [`and ${items.length - limit} more`] : [];
  return [...items.slice(0, limit), ...rest].map((item) => `  ${item}`).join('\n');
}

/** A file's name can hold a line break or an escape, which must not pass for part of our own text. */
export const quotePath = (path: string): string => (/\p{Cc}/u.test(path) ? JSON.stringify(path) : path);

export const describeAuthor = ({ name, email }: Author): string => `${name} <${email}>`;

export const describeBranch = (branch: string | null): string => branch ?? 'a detached HEAD';

export function describeChange({ status, path, oldPath, lines }: ChangedFile): string {
  const name = oldPath ? `${quotePath(oldPath)} -> ${quotePath(path)}` : quotePath(path);
  return `${status} ${name}${lines ? ` (+${lines.added} -${lines.removed})` : ''}`;
}

export function describeFinding({ path, line, what }: Finding): string {
  if (path === undefined) return `line ${line} of the message: ${what}`;
  return `${quotePath(path)}${line ? `:${line}` : ''}: ${what}`;
}

export const subjectOf = (message: string): string => message.split('\n', 1)[0]?.trim() ?? '';

/** Splits a list into runs whose weights add up to `limit` at most. A heavier item gets a run of its own. */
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
