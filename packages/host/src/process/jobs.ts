import { type Ending, type Job, type JobReport, type Jobs, type Progress, ToolError } from '@helve/core';
import type { Guard } from '@helve/core/guard';
import type { Command } from './command.ts';
import { CommandOutput } from './command-output.ts';
import type { Launcher } from './launcher.ts';
import { plainText } from './plain-text.ts';
import { authorizeShell } from './processes.ts';
import { progressOf } from './progress.ts';
import { survivorsEnded } from './survivors.ts';
import type { WorkingFolder } from './working-folder.ts';

const MAX_RUNNING_JOBS = 64;
const MAX_ENDED_JOBS = 64;

interface JobEntry {
  id: string;
  text: string;
  command: Command;
  /** Resolves when the job has ended. A job such as `server &` lasts until the server closes its output. */
  finished: Promise<void>;
  /** The output since the last report. */
  unread: { output: CommandOutput };
  notices: string[];
  ending?: Ending;
}

/** One host's background commands. */
export class JobTable {
  readonly #launcher: Launcher;
  readonly #entries = new Map<string, JobEntry>();
  #count = 0;

  constructor(launcher: Launcher) {
    this.#launcher = launcher;
  }

  get running(): number {
    return [...this.#entries.values()].filter((entry) => !entry.ending).length;
  }

  for(guard: Guard, folder: WorkingFolder, onEnd?: (job: Job) => void): Jobs {
    return {
      start: async (command, options) => {
        const entry = await this.#start(guard, folder, command, options?.unsandboxed);
        void entry.finished.then(() => entry.ending?.kind !== 'abort' && onEnd?.(jobOf(entry)));
        return jobOf(entry);
      },
      list: () => [...this.#entries.values()].map(jobOf),
      read: (id) => this.#report(this.#find(id)),
      wait: (id, { timeoutMs, until }) => this.#wait(this.#find(id), guard.signal, timeoutMs, until),
      stop: async (id) => {
        const entry = this.#find(id);
        await entry.command.stop('abort');
        await entry.command.ended;
        entry.ending ??= { kind: 'abort' };
        return this.#report(entry);
      },
    };
  }

  async #start(guard: Guard, folder: WorkingFolder, text: string, unsandboxed?: boolean): Promise<JobEntry> {
    if (this.running >= MAX_RUNNING_JOBS)
      throw new ToolError(`${MAX_RUNNING_JOBS} jobs are running already. Stop one first.`);
    const launch = await authorizeShell(guard, folder, text, unsandboxed);
    const unread = { output: new CommandOutput(this.#launcher.outputFiles) };
    const command = await this.#launcher.start({ ...launch, output: (chunk) => unread.output.write(chunk) });
    command.unref();
    const finished = command.outputClosed().then((ending) => this.#end(entry, ending));
    guard.onBackground?.(
      text,
      finished.then(() => survivorsEnded(command)),
    );
    const entry: JobEntry = { id: `job${++this.#count}`, text, command, finished, unread, notices: [] };
    this.#entries.set(entry.id, entry);
    command.sandbox.network?.runAsJob(entry.id, () => command.processIds);
    return entry;
  }

  #end(entry: JobEntry, ending: Ending): void {
    const older = [...this.#entries.values()].filter((each) => each.ending);
    for (const { id } of older.slice(0, 1 - MAX_ENDED_JOBS)) this.#entries.delete(id);
    entry.ending ??= ending;
    entry.notices.push(...entry.command.sandbox.cleanUp());
  }

  async *#wait(entry: JobEntry, signal: AbortSignal, ms: number, until?: string): AsyncGenerator<Progress, JobReport> {
    const { finished, unread } = entry;
    const deadline = performance.now() + ms;
    const hasPrinted = (text: string): boolean => plainText(unread.output.retained().toString()).includes(text);
    const isOver = (): boolean => signal.aborted || performance.now() >= deadline || (!!until && hasPrinted(until));
    yield* progressOf(() => unread.output, finished, isOver);
    // A server that has just said that it is ready must be reachable when the model tells the user so.
    await entry.command.sandbox.network?.updateJobPorts();
    return this.#report(entry);
  }

  #find(id: string): JobEntry {
    const entry = this.#entries.get(id);
    if (entry) return entry;
    const ids = [...this.#entries.keys()].join(', ');
    throw new ToolError(
      `There is no job ${JSON.stringify(id)}. ${ids ? `The jobs are: ${ids}.` : 'No job has been started.'}`,
    );
  }

  #report(entry: JobEntry): JobReport {
    const { command, unread, ending } = entry;
    command.drain();
    const reported = unread.output;
    unread.output = new CommandOutput(this.#launcher.outputFiles);
    if (command.isWriting) unread.output.write(reported.takeUnfinished());
    const { output, notices } = reported.finish(ending);
    notices.push(...entry.notices.splice(0), ...(command.sandbox.network?.command.takeNotices() ?? []));
    return { ...jobOf(entry), output, notices, ...command.hint(output, ending) };
  }
}

const jobOf = ({ id, text, ending }: JobEntry): Job => ({ id, command: text, ...(ending && { ending }) });
