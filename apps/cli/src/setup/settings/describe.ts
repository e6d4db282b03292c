import path from 'node:path';
import type { Hook } from '../../agent/hooks/types.ts';
import type { Entry } from './fields.ts';

const SECRET_NAME = /token|key|secret|password|auth/i;

/** One line that says what the user would be confirming. The file is named as `prefix` and its path from `folder`. */
export function describeEntry({ key, name, value, source }: Entry, folder: string, prefix = ''): string {
  const file = prefix + path.relative(folder, source);
  if (key === 'tools') return `run the code in ${file}: ${name}`;
  if (key === 'content') return `${name} (${file})`;
  if (key === 'hooks') return `${name} hook${describeHook(value as Hook)} (${file})`;
  return `${name ? `${key}.${name}` : key}: ${typeof value === 'string' ? value : JSON.stringify(value)} (${file})`;
}

function describeHook({ matcher, if: rule, command, args = [] }: Hook): string {
  const subject = rule ?? matcher;
  const words = [command, ...args.map((arg) => JSON.stringify(arg))];
  return `${subject ? ` on ${subject}` : ''}: ${words.join(' ')}`;
}

/** For the user's own files, whose tokens must not reach the screen or a log. */
export function withoutSecrets(entry: Entry): Entry {
  const mask = (name: string, value: unknown): unknown => (SECRET_NAME.test(name) ? '(hidden)' : value);
  if (entry.key === 'env') return { ...entry, value: mask(entry.name ?? '', entry.value) };
  return entry.key === 'mcpServers' ? { ...entry, value: JSON.parse(JSON.stringify(entry.value), mask) } : entry;
}
