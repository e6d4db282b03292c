import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { isToolError, messageOf, ToolError } from '@helve/core';
import type { Confinement, Guard } from '@helve/core/guard';
import type { HostEnvironment, PreparedSandbox, Sandbox } from '@helve/sandbox';
import {
  type Environment,
  endProcesses,
  findBash,
  newMark,
  throwProgramNotFound,
  type VariableFilter,
  type Watchdog,
  withoutCredentials,
} from '@helve/system';
import { Command } from './command.ts';
import { inputOf, invocationOf, type Task } from './invocation.ts';
import { OutputFiles } from './output-files.ts';
import { type OutputSink, PipePool } from './pipes.ts';
import { startHostWatchdog } from './watchdog.ts';

export interface Launch {
  task: Task;
  cwd: string;
  confinement: Confinement;
  guard: Guard;
  output: OutputSink;
  /** Receives standard error. If it is absent, both streams go to `output`. */
  errors?: OutputSink;
  /** Receives the working folder that a shell ends in. */
  report?: OutputSink;
}

const MAX_PIPES_PER_COMMAND = 3;

/** Starts every command of one host, and ends them all when it closes. */
export class Launcher {
  readonly outputFiles: OutputFiles;
  readonly bash: string | undefined;
  readonly #host: HostEnvironment;
  readonly #sandbox: Sandbox;
  readonly #hideVariable: VariableFilter | undefined;
  readonly #shellEnv: Environment | undefined;
  readonly #pipes: PipePool;
  readonly #running = new Set<Command>();
  readonly #markPrefix = newMark();
  #watchdog: Watchdog | undefined;
  #started = 0;
  #isClosed = false;

  constructor(host: HostEnvironment, sandbox: Sandbox, hideVariable?: VariableFilter, shellEnv?: Environment) {
    this.#shellEnv = shellEnv;
    this.#hideVariable = hideVariable;
    this.#host = host;
    this.#sandbox = sandbox;
    this.#pipes = new PipePool(host);
    this.outputFiles = new OutputFiles(host.scratch.tempDir);
    this.bash = findBash(host);
  }

  /** Creates the scratch folder, and starts the watchdog that removes it, unless that has been done. */
  open(): void {
    if (this.#watchdog || this.#isClosed) return;
    this.#host.scratch.create();
    this.#watchdog = startHostWatchdog(this.#markPrefix, this.#host.scratch.root, this.bash);
  }

  /**
   * Prepares for the first command. A failure is ignored here, because that command will hit it again and report it.
   */
  warmUp(): void {
    this.#ensureReady().catch(() => {});
  }

  async hasSandbox(): Promise<boolean> {
    return (await this.#sandbox.status()).kind === 'on';
  }

  /** The sandbox is prepared after the checkpoint, so that its mounts match the files that the command will find. */
  async start(launch: Launch): Promise<Command> {
    this.#sandbox.warmUp(launch.confinement);
    await launch.guard.beforeCommand(launch.confinement);
    const { confinement, guard } = launch;
    const unsaved = confinement.sandboxed && confinement.writable && guard.unsavedPaths?.();
    const command = await this.#startProcess(
      unsaved ? { ...launch, confinement: { ...confinement, unsaved } } : launch,
    );
    command.writeInput(inputOf(launch.task));
    return command;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const running = [...this.#running];
    const stops = running.map((command) => command.stop('abort').then(() => command.ended));
    await Promise.all([...stops, this.#started > 0 && endProcesses(this.#markPrefix, [])]);
    await Promise.all([this.#pipes.close(), this.#watchdog?.cancel()]);
    this.outputFiles.close();
  }

  async #startProcess(launch: Launch): Promise<Command> {
    try {
      const bash = await this.#ensureReady();
      const sandbox = await this.#sandbox.prepare(launch.confinement, launch.cwd);
      while (!this.#pipes.has(MAX_PIPES_PER_COMMAND)) await this.#pipes.refill();
      this.#checkOpen();
      if (launch.guard.signal.aborted) throw new ToolError('Interrupted before the command started.');
      return await this.#spawn(bash, sandbox, launch);
    } catch (error) {
      throw isToolError(error) ? error : new ToolError(describeStartFailure(messageOf(error)), { cause: error });
    }
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new ToolError('The runtime is closed, so it starts no more commands.');
  }

  async #ensureReady(): Promise<string> {
    this.#checkOpen();
    this.open();
    const bash = this.bash ?? throwProgramNotFound('bash');
    if (!this.#pipes.has(MAX_PIPES_PER_COMMAND)) await this.#pipes.refill();
    return bash;
  }

  async #spawn(bash: string, sandbox: PreparedSandbox, launch: Launch): Promise<Command> {
    const mark = this.#markPrefix + String(this.#started++).padStart(8, '0');
    // The agent may have started to use another key since the host was created.
    const added = 'shell' in launch.task ? this.#shellEnv : undefined;
    const inherited = withoutCredentials({ ...this.#host.env, ...added }, this.#hideVariable);
    const base = { ...inherited, TMPDIR: this.#host.scratch.folder('tmp'), ...sandbox.env };
    const { argv, env } = invocationOf(launch.task, { bash, mark, cwd: launch.cwd, env: base });
    const [program = '', ...args] = [...sandbox.prefix, ...argv];

    const output = this.#pipes.take(launch.output);
    const errors = launch.errors && this.#pipes.take(launch.errors);
    const report = launch.report && this.#pipes.take(launch.report);
    const pipes = [output, errors, report].filter((pipe) => pipe !== undefined);
    const stdio: StdioOptions = [
      inputOf(launch.task) === undefined ? 'ignore' : 'pipe',
      output.writeEnd,
      (errors ?? output).writeEnd,
      report?.writeEnd ?? 'ignore',
      ...sandbox.descriptors,
    ];
    let child: ChildProcess;
    try {
      child = spawn(program, args, { cwd: '/', env, stdio, detached: true });
    } finally {
      for (const pipe of pipes) pipe.listen();
    }
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
    return this.#track(new Command(child, mark, pipes, sandbox));
  }

  #track(command: Command): Command {
    const tellWatchdog = (): void => this.#watchdog?.setGroups([...this.#running].flatMap((each) => each.groups));
    this.#running.add(command);
    tellWatchdog();
    void command.ended.then(() => {
      this.#running.delete(command);
      tellWatchdog();
    });
    return command;
  }
}

const REMEDIES: [RegExp, string][] = [
  [/ENOSPC|EDQUOT|No space left/, 'The disk that holds the temporary folder is full. Free some space, or set TMPDIR.'],
  [/E2BIG/, 'Its arguments are too long for the system. Pass them in a file or on standard input.'],
  [/EMFILE|ENFILE|EAGAIN|ENOMEM/, 'The system is short of processes, files or memory. Stop some jobs and try again.'],
];

function describeStartFailure(failure: string): string {
  const remedy = REMEDIES.find(([pattern]) => pattern.test(failure))?.[1] ?? '';
  return `The command could not be started (${failure.trim()}). ${remedy}`.trimEnd();
}
