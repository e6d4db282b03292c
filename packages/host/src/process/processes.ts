import { resolve } from 'node:path';
import { type CommandResult, type Processes, type ProgramOptions, type Progress, ToolError } from '@helve/core';
import type { Guard } from '@helve/core/guard';
import type { Command } from './command.ts';
import { CommandOutput } from './command-output.ts';
import type { Launch, Launcher } from './launcher.ts';
import type { OutputSink } from './pipes.ts';
import { progressOf } from './progress.ts';
import { survivorsEnded } from './survivors.ts';
import { realFolder, type WorkingFolder } from './working-folder.ts';

const CAPTURE_BYTES = 64 << 20;
/** The limit for a captured program's error output, and for a shell's report of its working folder. */
const MESSAGE_BYTES = 1 << 20;

const LEFT_RUNNING = 'A process is still running in the background. Its further output is not kept.';

type AuthorizedLaunch = Omit<Launch, 'output'>;

/** Asks the guard to authorize a shell command, and returns what is needed to launch it. */
export async function authorizeShell(
  guard: Guard,
  folder: WorkingFolder,
  command: string,
  unsandboxed?: boolean,
): Promise<AuthorizedLaunch> {
  if (command.includes('\0')) throw new ToolError("bash cannot take a NUL character. Write it as printf '\\0'.");
  const cwd = folder.require();
  const confinement = await guard.authorizeCommand({ kind: 'shell', command, unsandboxed });
  return { task: { shell: command }, report: () => {}, cwd, confinement, guard };
}

export function processesFor(guard: Guard, launcher: Launcher, folder: WorkingFolder): Processes {
  async function authorizeProgram(argv: readonly string[], options: ProgramOptions): Promise<AuthorizedLaunch> {
    if (!argv[0]) throw new ToolError('No program was named. Give its name as the first argument.');
    const cwd = options.cwd === undefined ? folder.require() : resolve(folder.path, options.cwd);
    if (!realFolder(cwd)) throw new ToolError(`${argv[0]} cannot run in ${cwd}, as there is no such folder.`);
    const confinement = await guard.authorizeCommand({ kind: 'exec', argv, unsandboxed: options.unsandboxed });
    const leavesSandbox = !confinement.sandboxed && (await launcher.hasSandbox());
    const env = (leavesSandbox && options.envOutsideSandbox) || options.env;
    return { task: { argv, input: options.input, env }, cwd, confinement, guard };
  }

  async function* stream(launch: AuthorizedLaunch, timeoutMs?: number): AsyncGenerator<Progress, CommandResult> {
    const commandOutput = new CommandOutput(launcher.outputFiles);
    const command = await launcher.start({ ...launch, output: commandOutput.write });
    command.stopOn(guard.signal, timeoutMs);
    let isAbandoned = true;
    try {
      yield* progressOf(() => commandOutput, command.ended);
      isAbandoned = false;
    } finally {
      if (isAbandoned) await command.stop('abort');
      command.discardOutput();
      command.sandbox.network?.command.end();
    }
    const ending = await command.ended;
    reportSurvivors(launch, command);
    const { output, notices } = commandOutput.finish(ending);
    if (command.isWriting) notices.push(LEFT_RUNNING);
    notices.push(...command.sandbox.cleanUp());
    return { ending, output, notices, ...command.hint(output, ending) };
  }

  return {
    async capture(argv, options = {}) {
      const { maxBytes = CAPTURE_BYTES } = options;
      const overflow = new AbortController();
      const stdout = collector(maxBytes, () => overflow.abort());
      const stderr = collector(MESSAGE_BYTES);
      let errorBytes = 0;
      const errors: typeof stderr.write = (chunk) => {
        errorBytes += chunk.length;
        if (errorBytes > Math.max(maxBytes, CAPTURE_BYTES)) overflow.abort();
        stderr.write(chunk);
      };
      const launch = await authorizeProgram(argv, options);
      const command = await launcher.start({ ...launch, output: stdout.write, errors });
      command.stopOn(guard.signal, options.timeoutMs);
      command.stopOn(overflow.signal);
      const ending = await command.ended;
      reportSurvivors(launch, command);
      command.discardOutput();
      command.sandbox.cleanUp();
      if (overflow.signal.aborted) {
        throw new ToolError(`${argv[0]} printed more than ${maxBytes} bytes and was stopped. Ask it for less.`);
      }
      return { ending, stdout: stdout.bytes(), stderr: stderr.bytes().toString() };
    },

    async *run(argv, options = {}) {
      return yield* stream(await authorizeProgram(argv, options), options.timeoutMs);
    },

    async *shell(command, options = {}) {
      const launch = await authorizeShell(guard, folder, command, options.unsandboxed);
      const report = collector(MESSAGE_BYTES);
      const result = yield* stream({ ...launch, report: report.write }, options.timeoutMs);
      result.notices.push(...folder.update(launch.cwd, report.bytes().toString()));
      return result;
    },
  };
}

function reportSurvivors({ guard, task }: AuthorizedLaunch, command: Command): void {
  const ended = survivorsEnded(command);
  if (ended) guard.onBackground?.('shell' in task ? task.shell : task.argv.join(' '), ended);
}

function collector(limit: number, onOverflow?: () => void): { write: OutputSink; bytes(): Buffer } {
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
