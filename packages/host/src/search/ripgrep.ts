import { spawn } from 'node:child_process';
import { messageOf, ToolError } from '@helve/core';
import { codeOf, findTrustedProgram, type ProgramSearch, trustedLocation } from '@helve/system';
import type { HostOptions } from '../types.ts';
import { type OnRecord, recordSplitter } from './records.ts';

export type RipgrepOptions = Pick<HostOptions, 'ripgrep'> & ProgramSearch;

interface RipgrepRun {
  args: string[];
  cwd: string;
  /** A file descriptor to use as standard input. */
  stdin?: number;
  /** Whether each path is followed by a line of text. */
  hasText: boolean;
  onRecord: OnRecord;
  signal: AbortSignal;
}

/** Runs ripgrep until it exits or `onRecord` stops it. Returns whether any file could not be read. */
export type Ripgrep = (run: RipgrepRun) => Promise<boolean>;

/** With `--no-messages`, whatever still reaches stderr is fatal. */
const BASE_FLAGS = ['--no-config', '--no-messages', '--no-mmap', '--null', '--color=never'];
const MAX_ERROR_LENGTH = 2000;
const ERROR_EXIT_CODE = 2;
const NOT_FOUND = 'it was not found';

export function createRipgrep(options: RipgrepOptions): Ripgrep {
  // Ripgrep needs these to find the user's global ignore file.
  const { HOME, XDG_CONFIG_HOME } = options.env;

  return async ({ args, cwd, stdin, hasText, onRecord, signal }) => {
    const program = await findRipgrep(options);
    signal.throwIfAborted();
    const child = spawn(program, [...BASE_FLAGS, ...args], {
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
    const exited = new Promise<number | string | Error>((resolve) => {
      child.on('error', resolve).on('close', (code, killedBy) => resolve(code ?? String(killedBy)));
    });

    try {
      if (child.pid === undefined) {
        const error = await exited;
        throw startError(program, codeOf(error) === 'ENOENT' ? NOT_FOUND : messageOf(error));
      }
      const split = recordSplitter(hasText, onRecord);
      for await (const chunk of child.stdout ?? []) if (split(chunk) === 'enough') return false;
      const code = await exited;
      signal.throwIfAborted();
      if (typeof code !== 'number') throw new ToolError(`ripgrep was ended by ${code}. Try a narrower search.`);
      if (code >= ERROR_EXIT_CODE && stderr) throw new ToolError(describeError(stderr));
      return code >= ERROR_EXIT_CODE;
    } finally {
      signal.removeEventListener('abort', stop);
      stop();
      await exited;
    }
  };
}

async function findRipgrep(options: RipgrepOptions): Promise<string> {
  const program = options.ripgrep ? await options.ripgrep() : await packagedRipgrep(options);
  if (program.includes('/')) return program;
  const found = findTrustedProgram(program, options);
  if (!found) throw startError(program, NOT_FOUND);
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

function describeError(stderr: string): string {
  // Ripgrep reports an invalid pattern once for each regex engine. The first report is the clearest.
  const cause = /regex parse error:[\s\S]*^error: (.*)/m.exec(stderr)?.[1];
  if (cause) return `The pattern is not a valid regular expression: ${cause}. Escape ( [ { to match them literally.`;
  const message = stderr.replace(/^rg: /, '').trim();
  return message.startsWith('unrecognized file type') ? `${message}. Give a glob instead.` : message;
}

function startError(program: string, cause: string): ToolError {
  return new ToolError(
    `Searching needs ripgrep, and ${program} could not be started: ${cause}. ` +
      'Install it (apt install ripgrep, brew install ripgrep), so that rg is on PATH.',
  );
}
