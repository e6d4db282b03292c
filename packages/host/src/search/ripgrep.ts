import { spawn } from 'node:child_process';
import { messageOf, ToolError } from '@helve/core';
import { codeOf, findTrustedProgram, type ProgramSearch, trustedLocation } from '@helve/system';
import type { HostOptions } from '../types.ts';
import { type OnRecord, recordSplitter } from './records.ts';

export type RipgrepOptions = Pick<HostOptions, 'ripgrep'> & ProgramSearch;

export interface Run {
  args: string[];
  cwd: string;
  /** An open file to give as standard input. */
  stdin?: number;
  /** Whether each path is followed by a line of text. */
  hasText: boolean;
  onRecord: OnRecord;
  signal: AbortSignal;
}

/** Runs ripgrep to its end, or until `onRecord` has had enough. Gives whether some file could not be read. */
export type Ripgrep = (run: Run) => Promise<boolean>;

/** With `--no-messages`, whatever still reaches stderr is fatal. */
const ALWAYS = ['--no-config', '--no-messages', '--no-mmap', '--null', '--color=never'];
const MAX_ERROR_LENGTH = 2000;
const FAILED = 2;
const NOT_FOUND = 'it was not found';

export function createRipgrep(options: RipgrepOptions): Ripgrep {
  // Ripgrep needs these to find the user's global ignore file.
  const { HOME, XDG_CONFIG_HOME } = options.env;

  return async ({ args, cwd, stdin, hasText, onRecord, signal }) => {
    const program = await findRipgrep(options);
    signal.throwIfAborted();
    const child = spawn(program, [...ALWAYS, ...args], {
      cwd,
      env: { HOME, XDG_CONFIG_HOME },
      stdio: [stdin ?? 'ignore', 'pipe', 'pipe'],
    });
    const stop = (): boolean => child.kill('SIGKILL');
    signal.addEventListener('abort', stop);
    let stderr = '';
    child.stderr?.on('data', (chunk) => {
      stderr = (stderr + chunk).slice(0, MAX_ERROR_LENGTH);
    });
    const ending = new Promise<number | string | Error>((resolve) => {
      child.on('error', resolve).on('close', (code, killedBy) => resolve(code ?? String(killedBy)));
    });

    try {
      if (child.pid === undefined) {
        const error = await ending;
        throw cannotStart(program, codeOf(error) === 'ENOENT' ? NOT_FOUND : messageOf(error));
      }
      const split = recordSplitter(hasText, onRecord);
      for await (const chunk of child.stdout ?? []) if (split(chunk) === 'enough') return false;
      const code = await ending;
      signal.throwIfAborted();
      if (typeof code !== 'number') throw new ToolError(`ripgrep was ended by ${code}. Try a narrower search.`);
      if (code >= FAILED && stderr) throw new ToolError(explain(stderr));
      return code >= FAILED;
    } finally {
      signal.removeEventListener('abort', stop);
      stop();
      await ending;
    }
  };
}

async function findRipgrep(options: RipgrepOptions): Promise<string> {
  const program = options.ripgrep ? await options.ripgrep() : await packagedRipgrep(options);
  if (program.includes('/')) return program;
  const found = findTrustedProgram(program, options);
  if (!found) throw cannotStart(program, NOT_FOUND);
  return found;
}

/**
 * The package throws on import if it has no build for this platform. If it is installed in a writable folder, a
 * trusted copy on PATH is preferred. Without one it is still used, since this module is installed there too.
 */
async function packagedRipgrep(search: ProgramSearch): Promise<string> {
  const packaged = await import('@vscode/ripgrep').catch(() => undefined);
  if (!packaged) return 'rg';
  return trustedLocation(packaged.rgPath, search) ?? findTrustedProgram('rg', search) ?? packaged.rgPath;
}

function explain(stderr: string): string {
  // A bad pattern is reported at length, once for each engine. The first says it best.
  const cause = /regex parse error:[\s\S]*^error: (.*)/m.exec(stderr)?.[1];
  if (cause) return `The pattern is not a valid regular expression: ${cause}. Escape ( [ { to match them literally.`;
  const message = stderr.replace(/^rg: /, '').trim();
  return message.startsWith('unrecognized file type') ? `${message}. Give a glob instead.` : message;
}

function cannotStart(program: string, cause: string): ToolError {
  return new ToolError(
    `Searching needs ripgrep, and ${program} could not be started: ${cause}. ` +
      'Install it (apt install ripgrep, brew install ripgrep), so that rg is on PATH.',
  );
}
