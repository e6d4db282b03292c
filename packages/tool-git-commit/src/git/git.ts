import { type Processes, type ProgramOptions, ToolError } from '@helve/core';
import { INTERRUPTED } from '../constants.ts';
import { shellQuote } from '../utils.ts';

type Env = Record<string, string | undefined>;

/** If inherited from a hook or script, these would point git at another repository or change how it reads paths. */
const UNSET_VARIABLES = [
  'GIT_DIR',
  'GIT_COMMON_DIR',
  'GIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_OBJECT_DIRECTORY',
  'GIT_DIFF_OPTS',
  'GIT_LITERAL_PATHSPECS',
  'GIT_GLOB_PATHSPECS',
  'GIT_NOGLOB_PATHSPECS',
  'GIT_ICASE_PATHSPECS',
];

interface GitOptions extends Pick<ProgramOptions, 'cwd' | 'env' | 'uninterruptible'> {
  /** As with `git -c`. Undefined leaves a setting as the repository has it. */
  config?: Record<string, string | undefined>;
}

/** The environment for a git command. Config goes here, not in `-c`, so that rules see a plain `git commit`. */
export function environmentOf({ env, config = {} }: GitOptions): Env {
  const settings = Object.entries(config)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => shellQuote(`${key}=${value}`));
  const unset = Object.fromEntries(UNSET_VARIABLES.map((name) => [name, undefined]));
  return { ...unset, ...env, GIT_CONFIG_PARAMETERS: settings.join(' ') };
}

/** Plumbing commands print English, treat paths literally, run no hooks, and take no optional locks. */
const PLUMBING_OPTIONS: GitOptions = {
  env: { LC_ALL: 'C', GIT_LITERAL_PATHSPECS: '1', GIT_OPTIONAL_LOCKS: '0' },
  config: { 'core.hooksPath': '/dev/null', 'core.fsmonitor': '', 'core.quotePath': 'false' },
};

/** This is long because a clean filter may have to process a large file. */
const TIMEOUT_MS = 600_000;

interface CommandIo {
  input?: string | Uint8Array;
  maxBytes?: number;
}

/** The input of a command that reads records with `-z`. Each character is one byte (see `RawPath`). */
export const encodeRecords = (records: readonly string[]): Buffer =>
  Buffer.from(records.map((record) => `${record}\0`).join(''), 'latin1');

/** Runs git for output that code will parse. */
export class Git {
  readonly #processes: Processes;
  readonly #options: GitOptions;

  constructor(processes: Processes, options: GitOptions = PLUMBING_OPTIONS) {
    this.#processes = processes;
    this.#options = options;
  }

  /** Returns a copy with the given options merged in. */
  with({ env, config, ...rest }: GitOptions): Git {
    const own = this.#options;
    return new Git(this.#processes, {
      ...own,
      ...rest,
      env: { ...own.env, ...env },
      config: { ...own.config, ...config },
    });
  }

  /** Runs a command whose non-zero exit code is a valid result. */
  async attempt(args: readonly string[], io?: CommandIo): Promise<{ ok: boolean; stdout: Buffer; stderr: string }> {
    const { cwd, uninterruptible } = this.#options;
    const options = { ...io, cwd, uninterruptible, env: environmentOf(this.#options), timeoutMs: TIMEOUT_MS };
    const { ending, stdout, stderr } = await this.#processes.capture(['git', ...args], options);
    if (ending.kind === 'abort') throw new ToolError(INTERRUPTED);
    if (ending.kind !== 'exit') throw new ToolError(`git ${args[0]} was stopped by a ${ending.kind}. Try again.`);
    const bytes = Buffer.from(stdout.buffer, stdout.byteOffset, stdout.byteLength);
    return { ok: ending.code === 0, stdout: bytes, stderr: stderr.trim() };
  }

  async bytes(args: readonly string[], io?: CommandIo): Promise<Buffer> {
    const { ok, stdout, stderr } = await this.attempt(args, io);
    if (!ok) throw new ToolError(`git ${args[0]} failed:\n${stderr}`);
    return stdout;
  }

  /** The output without its final newline. */
  async text(args: readonly string[], io?: CommandIo): Promise<string> {
    return (await this.bytes(args, io)).toString().replace(/\n$/, '');
  }

  /** Returns the records that a command prints with `-z`, with one character per byte (see `RawPath`). */
  async records(args: readonly string[], io?: CommandIo): Promise<string[]> {
    return (await this.bytes(args, io)).toString('latin1').split('\0').slice(0, -1);
  }

  /** Sends records to a command that reads them with `-z`. The command is not run if there are none. */
  async sendRecords(args: readonly string[], records: readonly string[]): Promise<void> {
    if (records.length) await this.bytes(args, { input: encodeRecords(records) });
  }

  /** Checks through git, because the git directory can be outside the workspace. */
  async fileExists(file: string): Promise<boolean> {
    return (await this.attempt(['hash-object', '--no-filters', '--', file])).ok;
  }
}
