import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { decodeText, findTrustedProgram, isExecutable, type ProgramSearch, trustedLocation } from '@helve/system';
import type { Terminal } from '../screen/terminal.ts';
import { splitWords } from './words.ts';

const DEFAULT_EDITORS = ['editor', 'nano', 'vi'];

/** Opens the text in the user's editor, and returns what they saved. Throws if the editor fails or is cancelled. */
export async function editExternally(
  text: string,
  search: ProgramSearch,
  terminal: Pick<Terminal, 'handOver'>,
): Promise<string> {
  const { program, args } = findEditor(search);
  const folder = fs.mkdtempSync(join(tmpdir(), 'helve-message-'));
  const file = join(folder, 'message.md');
  try {
    fs.writeFileSync(file, text);
    // It does not start in the workspace, where it might load configuration that a command wrote.
    const [code, signal] = await terminal.handOver(() =>
      once(spawn(program, [...args, file], { cwd: folder, env: search.env, stdio: 'inherit' }), 'exit'),
    );
    if (code !== 0) throw new Error(`The editor ended with ${signal ?? `code ${code}`}, so the message is unchanged.`);
    return decodeText(fs.readFileSync(file)).replace(/\r\n?/g, '\n').trimEnd();
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

function findEditor(search: ProgramSearch): { program: string; args: string[] } {
  const command = search.env.VISUAL?.trim() || search.env.EDITOR?.trim() || '';
  const [name, ...args] = isExecutable(command) ? [command] : splitWords(command);
  const program = (name ? [name] : DEFAULT_EDITORS).map((each) => locate(each, search)).find(Boolean);
  if (program) return { program, args };
  throw new Error(
    name
      ? `The editor ${name} was not found, or is in a folder that commands can write to. Check $VISUAL and $EDITOR.`
      : 'No editor was found. Set $EDITOR, and start Helve again.',
  );
}

function locate(name: string, search: ProgramSearch): string | undefined {
  if (!name.includes('/')) return findTrustedProgram(name, search);
  const path = resolve(name.replace(/^~(?=\/)/, homedir));
  return isExecutable(path) ? trustedLocation(path, search) : undefined;
}
