import type { PermissionMode } from '@helve/runtime';
import { count, safeText, style } from '@helve/ui';
import { clip } from '@helve/ui/internal';
import type { Agent } from '../../agent/types.ts';
import { nextMode } from './commands/permissions.tsx';
import { parseCommand } from './commands/table.ts';
import { DialogGate } from './dialogs/gate.ts';
import { Pager } from './dialogs/pager.ts';
import { SPINNER_MS } from './format.ts';
import { branchOf } from './git.ts';
import { createCompleter } from './input/completion.ts';
import { Composer } from './input/composer.ts';
import { PromptHistory } from './input/history.ts';
import { PathIndex } from './input/paths.ts';
import type { Key } from './screen/keys.ts';
import type { Size } from './screen/painter.ts';
import type { Frame, Screen, Terminal } from './screen/terminal.ts';
import { type StatusFacts, statusRows } from './status/status-line.ts';
import { abridge } from './transcript/abridge.ts';
import type { Transcript } from './transcript/transcript.tsx';
import { Worker } from './worker.ts';

interface AppOptions {
  agent: Agent;
  terminal: Terminal;
  transcript: Transcript;
  historyFile: string;
  exit(): void;
}

const JOBS_REFRESH_MS = 1000;
const SHOWN_QUEUE = 3;

/** The live region: which part gets a key, and how the parts share the rows. */
export class App implements Screen {
  readonly worker: Worker;
  readonly #options: AppOptions;
  readonly #composer: Composer;
  readonly #dialogs = new DialogGate(() => !this.#composer.isEmpty);
  readonly #firstMode: PermissionMode;
  readonly #place: Pick<StatusFacts, 'isSandboxed' | 'branch'> = {};

  constructor(options: AppOptions) {
    const { agent, terminal, transcript, historyFile, exit } = options;
    const paths = new PathIndex(agent.runtime.workspace, () => {
      this.#composer.updateSuggestions();
      terminal.refresh();
    });
    this.#options = options;
    this.#firstMode = agent.runtime.mode;
    this.#composer = new Composer({
      history: new PromptHistory(historyFile),
      complete: createCompleter(agent, paths),
      onSubmit: (text) => this.worker.submit(text),
    });
    this.worker = new Worker({
      agent,
      transcript,
      dialogs: this.#dialogs,
      exit,
      handBack: (queued) => this.#takeBack(queued),
      onChange: (hasRun) => (hasRun ? void this.survey() : terminal.refresh()),
    });
  }

  /** Looks up what the status line cannot know at once. */
  async survey(): Promise<void> {
    const { agent, terminal } = this.#options;
    terminal.refresh();
    const [branch, sandbox] = await Promise.all([branchOf(agent.runtime.workspace), agent.runtime.sandboxStatus()]);
    Object.assign(this.#place, { branch, isSandboxed: sandbox.kind === 'on' });
    terminal.refresh();
  }

  press(key: Key): void {
    const { agent, transcript, exit } = this.#options;
    const { activity, queue } = this.worker;
    if (this.#dialogs.press(key)) return;
    if (key.name === 'up' && this.#composer.isEmpty && queue.length > 0) this.#composer.restore(queue.splice(-1));
    else if (this.#composer.press(key)) return;
    else if (key.name === 'shift+tab') agent.runtime.mode = nextMode(agent.runtime.mode, this.#firstMode);
    else if (key.name === 'ctrl+o' && transcript.recent.length > 0) {
      void this.#dialogs.open<void>((close) => new Pager(transcript.recent, close));
    } else if (key.name === 'escape' || (key.name === 'ctrl+c' && activity && !activity.signal.aborted)) {
      void this.worker.interrupt();
    } else if (key.name === 'ctrl+c' || (key.name === 'ctrl+d' && !activity)) exit();
  }

  frame(size: Size): Frame {
    const { agent, transcript } = this.#options;
    const { activity } = this.worker;
    const jobs = agent.runtime.runningJobs();
    const refreshInMs = activity ? SPINNER_MS : jobs > 0 ? JOBS_REFRESH_MS : undefined;
    const dialog = this.#dialogs.rows({ ...size, rows: size.rows - 1 });
    if (dialog) return { live: ['', ...dialog], refreshInMs };

    const status = statusRows({ status: agent.status(), jobs, ...this.#place }, size.columns);
    const working = activity
      ? ['', ...activity.rows(size.columns, this.#dialogs.hasQuestion), ...this.#queueRows(size)]
      : [];
    // The status is above the input because terminals disagree on where the cursor goes when a row under it rewraps.
    const bottom = [...working, '', ...status, ...this.#composer.rows(size, this.#placeholder)];
    const room = size.rows - bottom.length;
    return { live: [...(room > 0 ? transcript.liveRows().slice(-room) : []), ...bottom], refreshInMs };
  }

  /** The input is one text, so a command goes back only alone: what joined `!ls` would run as shell. */
  #takeBack(queued: string[]): void {
    const isAlone = queued.length === 1 && this.#composer.isEmpty;
    const dropped = isAlone ? [] : queued.filter(parseCommand);
    this.#composer.restore(queued.filter((text) => !dropped.includes(text)));
    if (dropped.length > 0) this.#options.transcript.notice(`Not run: ${abridge(dropped.join(', '))}`);
  }

  get #placeholder(): string {
    if (this.worker.queue.length > 0) return '↑ edits the last queued message';
    if (this.worker.activity) return 'Type to queue a message';
    return this.#options.transcript.recent.length > 0 ? 'Ctrl+O shows calls in full' : 'What shall we work on?';
  }

  #queueRows({ columns }: Size): string[] {
    const { queue } = this.worker;
    const rows = queue.slice(0, SHOWN_QUEUE).map((text) => `Queued: ${safeText(text.slice(0, columns * 2))}`);
    if (queue.length > SHOWN_QUEUE) rows.push(`and ${count(queue.length - SHOWN_QUEUE, 'other')}`);
    return rows.map((row) => style.muted(clip(`  ${row.replaceAll('\n', ' ')}`, columns)));
  }
}
