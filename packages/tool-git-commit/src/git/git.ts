import { type Processes, type ProgramOptions, ToolError } from '@helve/core';
import { INTERRUPTED } from '../constants.ts';

type Env = Record<string, string | undefined>;

/** Inherited from a hook or a script, these would point git at another repository, or change how it reads a path. */
const STRAY_VARIABLES = [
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
  /** As with `git -c`. */
  config?: Record<string, string>;
}

/** The environment for a git command. Config goes here, not in `-c`, so that rules see a plain `git commit`. */
export function environmentOf({ env, config = {} }: GitOptions): Env {
  const settings = Object.entries(config).map(([key, value]) => `'${`${key}=${value}`.replaceAll("'", "'\\''")}'`);
  const unset = Object.fromEntries(STRAY_VARIABLES.map((name) => [name, undefined]));
  return { ...unset, ...env, GIT_CONFIG_PARAMETERS: settings.join(' ') };
}

/** Helper commands speak English, take paths literally, run no hook, and write only what they are told to. */
const HELPER: GitOptions = {
  env: { LC_ALL: 'C', GIT_LITERAL_PATHSPECS: '1', GIT_OPTIONAL_LOCKS: '0' },
  config: { 'core.hooksPath': '/dev/null', 'core.fsmonitor': 'false', 'core.quotePath': 'false' },
};

/** A clean filter may have a large file to work through. */
const TIMEOUT_MS = 600_000;

interface Io {
  input?: string | Uint8Array;
  maxBytes?: number;
}

/** Runs git for output that code will parse. */
export class Git {
  readonly #processes: Processes;
  readonly #options: GitOptions;

  constructor(processes: Processes, options: GitOptions = HELPER) {
    this.#processes = processes;
    this.#options = options;
  }

  /** A copy, with `options` laid over this one's. */
  with({ env, config, ...rest }: GitOptions): Git {
    const own = this.#options;
    return new Git(this.#processes, {
      ...own,
      ...rest,
      env: { ...own.env, ...env },
      config: { ...own.config, ...config },
    });
  }

  /** For a command whose failure is an answer. */
  async attempt(args: readonly string[], io?: Io): Promise<{ ok: boolean; stdout: Buffer; stderr: string }> {
    const { cwd, uninterruptible } = this.#options;
    const options = { ...io, cwd, uninterruptible, env: environmentOf(this.#options), timeoutMs: TIMEOUT_MS };
    const { ending, stdout, stderr } = await this.#processes.capture(['git', ...args], options);
    if (ending.kind === 'abort') throw new ToolError(INTERRUPTED);
    if (ending.kind !== 'exit') throw new ToolError(`git ${args[0]} was stopped by a ${ending.kind}. Try again.`);
    const bytes = Buffer.from(stdout.buffer, stdout.byteOffset, stdout.byteLength);
    return { ok: ending.code === 0, stdout: bytes, stderr: stderr.trim() };
  }

  async bytes(args: readonly string[], io?: Io): Promise<Buffer> {
    const { ok, stdout, stderr } = await this.attempt(args, io);
    if (!ok) throw new ToolError(`git ${args[0]} failed:\n${stderr}`);
    return stdout;
  }

  /** The output without its final newline. */
  async text(args: readonly string[], io?: Io): Promise<string> {
    return (await this.bytes(args, io)).toString().replace(/\n$/, '');
  }

  /** The records that a command prints under `-z`, a byte to a character: see `RawPath`. */
  async records(args: readonly string[]): Promise<string[]> {
    return (await this.bytes(args)).toString('latin1').split('\0').slice(0, -1);
  }

  /** Sends records to a command that reads them under `-z`. With none, it is not run. */
  async feed(args: readonly string[], records: readonly string[]): Promise<void> {
    if (records.length) await this.bytes(args, { input: Buffer.from(`${records.join('\0')}\0`, 'latin1') });
  }

  /** Whether a file is there. Git does the looking, since its own folder can lie outside the workspace. */
  async sees(file: string): Promise<boolean> {
    return (await this.attempt(['hash-object', '--no-filters', '--', file])).ok;
  }
}
