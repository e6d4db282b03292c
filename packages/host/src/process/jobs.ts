import { type Ending, type Job, type JobReport, type Jobs, type Progress, ToolError } from '@helve/core';
import type { Guard } from '@helve/core/guard';
import type { Command } from './command.ts';
import { CommandOutput } from './command-output.ts';
import type { Launcher } from './launcher.ts';
import { plainText } from './plain-text.ts';
import { clearShell } from './processes.ts';
import { progressOf } from './progress.ts';
import type { WorkingFolder } from './working-folder.ts';

const MOST_RUNNING = 64;
const ENDED_KEPT = 64;

interface Entry {
  id: string;
  text: string;
  command: Command;
  /** A job that is `server &` lasts as long as the server holds its output. */
  over: Promise<void>;
  /** Replaced at each report. */
  unread: { transcript: CommandOutput };
  notices: string[];
  ending?: Ending;
}

/** One host's background commands. */
export class JobTable {
  readonly #launcher: Launcher;
  readonly #entries = new Map<string, Entry>();
  #count = 0;

  constructor(launcher: Launcher) {
    this.#launcher = launcher;
  }

  get running(): number {
    return [...this.#entries.values()].filter((entry) => !entry.ending).length;
  }

  for(guard: Guard, folder: WorkingFolder): Jobs {
    return {
      start: (command, options) => this.#start(guard, folder, command, options?.unsandboxed),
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

  async #start(guard: Guard, folder: WorkingFolder, text: string, unsandboxed?: boolean): Promise<Job> {
    if (this.running >= MOST_RUNNING) throw new ToolError(`${MOST_RUNNING} jobs are running already. Stop one first.`);
    const launch = await clearShell(guard, folder, text, unsandboxed);
    const unread = { transcript: new CommandOutput(this.#launcher.spills) };
    const command = await this.#launcher.start({ ...launch, output: (chunk) => unread.transcript.write(chunk) });
    command.unref();
    const over = command.silent().then((ending) => this.#end(entry, ending));
    const entry: Entry = { id: `job${++this.#count}`, text, command, over, unread, notices: [] };
    this.#entries.set(entry.id, entry);
    return jobOf(entry);
  }

  #end(entry: Entry, ending: Ending): void {
    const older = [...this.#entries.values()].filter((each) => each.ending);
    for (const { id } of older.slice(0, 1 - ENDED_KEPT)) this.#entries.delete(id);
    entry.ending ??= ending;
    entry.notices.push(...entry.command.sandbox.sweep());
  }

  async *#wait(entry: Entry, signal: AbortSignal, ms: number, until?: string): AsyncGenerator<Progress, JobReport> {
    const { over, unread } = entry;
    const deadline = performance.now() + ms;
    const hasPrinted = (text: string): boolean => plainText(unread.transcript.kept().toString()).includes(text);
    const isOver = (): boolean => signal.aborted || performance.now() >= deadline || (!!until && hasPrinted(until));
    yield* progressOf(() => unread.transcript, over, isOver);
    return this.#report(entry);
  }

  #find(id: string): Entry {
    const entry = this.#entries.get(id);
    if (entry) return entry;
    const ids = [...this.#entries.keys()].join(', ');
    throw new ToolError(
      `There is no job ${JSON.stringify(id)}. ${ids ? `The jobs are: ${ids}.` : 'None was started.'}`,
    );
  }

  #report(entry: Entry): JobReport {
    const { command, unread, ending } = entry;
    command.drain();
    const { transcript } = unread;
    unread.transcript = new CommandOutput(this.#launcher.spills);
    if (command.isWriting) unread.transcript.write(transcript.takeUnfinished());
    const { output, notices } = transcript.finish();
    notices.push(...entry.notices.splice(0));
    return { ...jobOf(entry), output, notices, ...command.hint(output, ending) };
  }
}

const jobOf = ({ id, text, ending }: Entry): Job => ({ id, command: text, ...(ending && { ending }) });
