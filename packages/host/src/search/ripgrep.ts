import { spawn } from 'node:child_process';
import { messageOf, ToolError } from '@helve/core';
import { codeOf } from '@helve/system';
import type { HostOptions } from '../types.ts';
import { type OnRecord, recordSplitter } from './records.ts';

export type RipgrepOptions = Pick<HostOptions, 'env' | 'ripgrep'>;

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

export function createRipgrep({ env, ripgrep = installedRipgrep }: RipgrepOptions): Ripgrep {
  // Enough to find the program and the user's global ignore file.
  const { PATH, HOME, XDG_CONFIG_HOME } = env;

  return async ({ args, cwd, stdin, hasText, onRecord, signal }) => {
    const program = await ripgrep();
    signal.throwIfAborted();
    const child = spawn(program, [...ALWAYS, ...args], {
      cwd,
      env: { PATH, HOME, XDG_CONFIG_HOME },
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
      if (child.pid === undefined) throw cannotStart(program, await ending);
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

/** The package throws on import where it has no build for this platform. */
function installedRipgrep(): Promise<string> {
  return import('@vscode/ripgrep').then(
    ({ rgPath }) => rgPath,
    () => 'rg',
  );
}

function explain(stderr: string): string {
  // A bad pattern is reported at length, once for each engine. The first says it best.
  const cause = /regex parse error:[\s\S]*^error: (.*)/m.exec(stderr)?.[1];
  if (cause) return `The pattern is not a valid regular expression: ${cause}. Escape ( [ { to match them literally.`;
  const message = stderr.replace(/^rg: /, '').trim();
  return message.startsWith('unrecognized file type') ? `${message}. Give a glob instead.` : message;
}

function cannotStart(program: string, error: unknown): ToolError {
  const cause = codeOf(error) === 'ENOENT' ? 'it was not found' : messageOf(error);
  return new ToolError(
    `Searching needs ripgrep, and ${program} could not be started: ${cause}. ` +
      'Install it (apt install ripgrep, brew install ripgrep), so that rg is on PATH.',
  );
}
