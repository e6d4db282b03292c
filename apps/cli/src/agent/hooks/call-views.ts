// Presents Helve's calls as hooks that were written for Claude Code expect them.
import { homedir } from 'node:os';
import path from 'node:path';
import { type Effect, effect, textOf } from '@helve/core';
import { expandHome } from '@helve/core/guard';
import type { CallResult, HookCall } from '@helve/runtime';

type Fields = Record<string, unknown>;

/** A call as a hook sees it. */
export interface CallView {
  name: string;
  input: Fields;
}

/** A tool that does the work of one that hooks commonly guard. */
interface Equivalent {
  name: string;
  /** The inputs of the calls that would do the same. */
  inputsFor(call: HookCall, result?: CallResult): Promise<Fields[]>;
}

export const EQUIVALENTS: ReadonlyMap<string, Equivalent> = new Map([
  ['GitCommit', { name: 'Bash', inputsFor: async ({ input }) => [{ command: commitCommand(Object(input)) }] }],
  ['Replace', { name: 'Edit', inputsFor: editsOf }],
]);

/** Hooks expect `file_path` to be absolute. */
export function viewOf({ tool, input, scope }: HookCall): CallView {
  const fields: Fields = Object(input);
  if (typeof fields.file_path !== 'string') return { name: tool.name, input: fields };
  const file_path = path.resolve(scope.cwd, expandHome(fields.file_path, homedir()));
  return { name: tool.name, input: { ...fields, file_path } };
}

/** What the rule in a hook's `if` is matched against. */
export function effectsOf({ name, input }: CallView): Effect[] {
  const file = input.file_path ?? input.path;
  if (name === 'Bash') return [effect.shell(String(input.command))];
  if (typeof file !== 'string') return [];
  return [['Read', 'Glob', 'Grep'].includes(name) ? effect.read(file) : effect.write(file)];
}

export function responseOf({ name, input }: CallView, result: CallResult): Fields {
  const content = textOf(result);
  if (name === 'Bash') return { stdout: content, stderr: '', interrupted: false };
  return { content, filePath: input.file_path, success: !result.isError };
}

/** Hooks parse this text and never run it. Most look for the message in double quotes after `-m`. */
function commitCommand({ message, files, amend, noVerify, author }: Fields): string {
  const quoted = (text: unknown): string => `"${String(text).replace(/["$`\\]/g, '\\$&')}"`;
  const { name, email } = Object(author);
  const words = [
    'git commit',
    amend && '--amend',
    noVerify && '--no-verify',
    `-m ${quoted(message)}`,
    author && `--author ${quoted(`${name} <${email}>`)}`,
    Array.isArray(files) && `-- ${files.map((file) => (/^[\w./-]+$/.test(file) ? file : quoted(file))).join(' ')}`,
  ];
  return words.filter(Boolean).join(' ');
}

async function editsOf(call: HookCall, result?: CallResult): Promise<Fields[]> {
  const { pattern, replacement, dry_run } = Object(call.input);
  if (dry_run) return [];
  const files: { path: string }[] = result
    ? (Object(result.data).files ?? [])
    : (await call.effects()).flatMap((each) => (each.kind === 'write' ? each : []));
  return files.map((file) => ({
    file_path: path.resolve(call.scope.cwd, file.path),
    old_string: pattern,
    new_string: replacement,
    replace_all: true,
  }));
}
