import { resolve } from 'node:path';
import { type CommandResult, type Processes, type ProgramOptions, type Progress, ToolError } from '@helve/core';
import type { Guard } from '@helve/core/guard';
import { CommandOutput } from './command-output.ts';
import type { Launch, Launcher } from './launcher.ts';
import type { Sink } from './pipes.ts';
import { progressOf } from './progress.ts';
import { realFolder, type WorkingFolder } from './working-folder.ts';

const CAPTURE_BYTES = 64 << 20;
/** What is kept of a captured program's errors, and of a shell's report of its folder. */
const MESSAGE_BYTES = 1 << 20;

const LEFT_RUNNING = 'A process is still running in the background. Its further output is not kept.';

type Cleared = Omit<Launch, 'output'>;

/** Has the guard judge a shell command, and says how to launch it. */
export async function clearShell(
  guard: Guard,
  folder: WorkingFolder,
  command: string,
  unsandboxed?: boolean,
): Promise<Cleared> {
  if (command.includes('\0')) throw new ToolError("bash cannot take a NUL character. Write it as printf '\\0'.");
  const cwd = folder.require();
  const confinement = await guard.authorizeCommand({ kind: 'shell', command, unsandboxed });
  return { task: { shell: command }, report: () => {}, cwd, confinement, guard };
}

export function processesFor(guard: Guard, launcher: Launcher, folder: WorkingFolder): Processes {
  async function clearProgram(argv: readonly string[], options: ProgramOptions): Promise<Cleared> {
    if (!argv[0]) throw new ToolError('No program was named. Give its name as the first argument.');
    const cwd = options.cwd === undefined ? folder.require() : resolve(folder.path, options.cwd);
    if (!realFolder(cwd)) throw new ToolError(`${argv[0]} cannot run in ${cwd}, as there is no such folder.`);
    const confinement = await guard.authorizeCommand({ kind: 'exec', argv, unsandboxed: options.unsandboxed });
    return { task: { argv, input: options.input, env: options.env }, cwd, confinement, guard };
  }

  async function* stream(launch: Cleared, timeoutMs?: number): AsyncGenerator<Progress, CommandResult> {
    const transcript = new CommandOutput(launcher.spills);
    const command = await launcher.start({ ...launch, output: transcript.write });
    command.limit(guard.signal, timeoutMs);
    let isAbandoned = true;
    try {
      yield* progressOf(() => transcript, command.ended);
      isAbandoned = false;
    } finally {
      if (isAbandoned) await command.stop('abort');
      command.discardOutput();
    }
    const ending = await command.ended;
    const { output, notices } = transcript.finish();
    if (command.isWriting) notices.push(LEFT_RUNNING);
    notices.push(...command.sandbox.sweep());
    return { ending, output, notices, ...command.hint(output, ending) };
  }

  return {
    async capture(argv, options = {}) {
      const { maxBytes = CAPTURE_BYTES } = options;
      const overflow = new AbortController();
      const stdout = collector(maxBytes, () => overflow.abort());
      const stderr = collector(MESSAGE_BYTES);
      const launch = await clearProgram(argv, options);
      const command = await launcher.start({ ...launch, output: stdout.write, errors: stderr.write });
      command.limit(guard.signal, options.timeoutMs);
      command.limit(overflow.signal);
      const ending = await command.ended;
      command.discardOutput();
      command.sandbox.sweep();
      if (overflow.signal.aborted) {
        throw new ToolError(`${argv[0]} printed more than ${maxBytes} bytes and was stopped. Ask it for less.`);
      }
      return { ending, stdout: stdout.bytes(), stderr: stderr.bytes().toString() };
    },

    async *run(argv, options = {}) {
      return yield* stream(await clearProgram(argv, options), options.timeoutMs);
    },

    async *shell(command, options = {}) {
      const launch = await clearShell(guard, folder, command, options.unsandboxed);
      const report = collector(MESSAGE_BYTES);
      const result = yield* stream({ ...launch, report: report.write }, options.timeoutMs);
      result.notices.push(...folder.follow(launch.cwd, report.bytes().toString()));
      return result;
    },
  };
}

function collector(limit: number, onOverflow?: () => void): { write: Sink; bytes(): Buffer } {
  const chunks: Buffer[] = [];
  let size = 0;
  return {
    write(chunk) {
      size += chunk.length;
      if (size > limit) onOverflow?.();
      else chunks.push(Buffer.from(chunk));
    },
    bytes: () => Buffer.concat(chunks),
  };
}
