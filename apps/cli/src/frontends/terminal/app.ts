import { messageOf } from '@helve/core';
import type { PermissionMode } from '@helve/runtime';
import type { ProgramSearch } from '@helve/system';
import { count, safeText, style } from '@helve/ui';
import { truncateRow } from '@helve/ui/internal';
import type { Agent } from '../../agent/types.ts';
import { describeMode, nextMode } from './commands/permissions.ts';
import { parseCommand } from './commands/registry.ts';
import { DialogGate } from './dialogs/gate.ts';
import { Pager } from './dialogs/pager.ts';
import { SPINNER_MS } from './format.ts';
import { branchOf } from './git.ts';
import { MessageAttachments } from './input/attachments.ts';
import { createCompleter } from './input/completion.ts';
import { Composer } from './input/composer.ts';
import { PromptHistory } from './input/history.ts';
import { PathIndex } from './input/paths.ts';
import type { Keypress } from './screen/keys.ts';
import type { Size } from './screen/painter.ts';
import type { Frame, Screen, Terminal } from './screen/terminal.ts';
import { Attention } from './status/attention.ts';
import { type StatusLineData, statusRows } from './status/status-line.ts';
import { SubmissionQueue } from './submission-queue.ts';
import { promptExcerpt } from './transcript/prompt-excerpt.ts';
import type { Transcript } from './transcript/transcript.ts';

interface AppOptions {
  agent: Agent;
  terminal: Terminal;
  transcript: Transcript;
  historyFile: string;
  notifications: boolean;
  programs: ProgramSearch;
  exit(): void;
}

const JOBS_REFRESH_MS = 1000;
const MAX_QUEUE_ROWS = 3;
const DOUBLE_ESCAPE_MS = 800;

/** The live region at the bottom of the screen. It routes keys to its parts and divides the rows between them. */
export class App implements Screen {
  readonly submissions: SubmissionQueue;
  readonly #options: AppOptions;
  readonly #composer: Composer;
  readonly #dialogs = new DialogGate(() => !this.#composer.isEmpty);
  readonly #attachments = new MessageAttachments();
  readonly #attention: Attention;
  readonly #firstMode: PermissionMode;
  readonly #environment: Pick<StatusLineData, 'isSandboxed' | 'branch'> = {};
  /** A dialog hides the status line, so a change of mode is shown above the dialog instead. */
  #modeNote = '';
  /** When the last key was pressed, if it was an Esc that had nothing to close or interrupt. */
  #idleEscapeAt = Number.NEGATIVE_INFINITY;

  constructor(options: AppOptions) {
    const { agent, terminal, transcript, historyFile, exit } = options;
    const paths = new PathIndex(agent.workspace, () => {
      this.#composer.updateSuggestions();
      terminal.refresh();
    });
    this.#options = options;
    this.#firstMode = agent.mode;
    this.#attention = new Attention(agent.workspace, (text) => options.notifications && terminal.notify(text));
    this.#composer = new Composer({
      history: new PromptHistory(historyFile),
      complete: createCompleter(agent, paths),
      onSubmit: (text, typed) => this.submitTyped(text, typed),
    });
    this.submissions = new SubmissionQueue({
      agent,
      transcript,
      dialogs: this.#dialogs,
      exit,
      attachmentsOf: (message) => this.#attachments.of(message),
      returnToInput: (queued) => this.#returnToInput(queued),
      onChange: (hasRun) => (hasRun ? void this.refreshStatus() : terminal.refresh()),
    });
  }

  /** `typed` leaves out the mentions that were pasted or recalled. */
  submitTyped(text: string, typed = text): void {
    this.#attachments.setTyped(text, typed);
    this.submissions.submit(text);
  }

  /** Looks up the branch and the sandbox state for the status line. */
  async refreshStatus(): Promise<void> {
    const { agent, terminal } = this.#options;
    terminal.refresh();
    const [branch, sandbox] = await Promise.all([branchOf(agent.workspace), agent.sandboxStatus()]);
    Object.assign(this.#environment, { branch, isSandboxed: sandbox.kind === 'on' });
    terminal.refresh();
  }

  press(key: Keypress): void {
    const { agent, transcript, exit } = this.#options;
    const { activity, queue } = this.submissions;
    const followsEscape = performance.now() - this.#idleEscapeAt < DOUBLE_ESCAPE_MS;
    this.#idleEscapeAt = Number.NEGATIVE_INFINITY;
    this.#attention.keyPressed();
    if (key.name === 'shift+tab') {
      agent.mode = nextMode(agent.mode, this.#firstMode);
      this.#modeNote = describeMode(agent.mode);
      return;
    }
    this.#modeNote = '';
    if (this.#dialogs.press(key)) return;
    if (key.name === 'up' && this.#composer.isEmpty && queue.texts.length > 0)
      this.#composer.restore(queue.withdraw(-1));
    else if (this.#composer.press(key)) return;
    else if (key.name === 'ctrl+g') void this.#fillInput(() => this.#editExternally());
    else if (key.name === 'ctrl+v') void this.#fillInput(() => this.#pasteImage());
    else if (key.name === 'ctrl+o' && transcript.expandable.length > 0) {
      void this.#dialogs.openNow<void>((close) => new Pager(transcript.expandable, close));
    } else if (key.name === 'escape' && !activity && this.#composer.isEmpty) {
      if (followsEscape) this.submissions.submit('/rewind');
      else this.#idleEscapeAt = performance.now();
    } else if (key.name === 'escape' || (key.name === 'ctrl+c' && activity && !activity.signal.aborted)) {
      void this.submissions.interrupt();
    } else if (key.name === 'ctrl+c' || (key.name === 'ctrl+d' && !activity)) exit();
  }

  frame(size: Size): Frame {
    const isWorking = this.submissions.activity && !this.#dialogs.isOpen;
    this.#attention.update(this.#dialogs.hasQuestion ? 'asking' : isWorking ? 'working' : 'idle');
    return { ...this.#liveRegion(size), title: this.#attention.title };
  }

  async #fillInput(fill: () => Promise<void>): Promise<void> {
    const { terminal, transcript } = this.#options;
    await fill().catch((error) => transcript.notice(messageOf(error), 'warning'));
    terminal.refresh();
  }

  async #editExternally(): Promise<void> {
    const { editExternally } = await import('./input/external-editor.ts');
    await this.#composer.edit((text) => editExternally(text, this.#options.programs, this.#options.terminal));
  }

  async #pasteImage(): Promise<void> {
    const { readClipboardImage } = await import('./input/clipboard.ts');
    this.#composer.insertWord(this.#attachments.addImage(await readClipboardImage(this.#options.programs)));
  }

  #liveRegion(size: Size): Frame {
    const { agent, transcript } = this.#options;
    const { activity } = this.submissions;
    const status = agent.status();
    const refreshInMs = activity ? SPINNER_MS : status.runningJobs > 0 ? JOBS_REFRESH_MS : undefined;
    const dialog = this.#dialogs.rows({ ...size, rows: size.rows - 1 });
    const modeRow = this.#modeNote && style.accent(truncateRow(`  ${this.#modeNote}`, size.columns));
    if (dialog) return { live: [modeRow, ...dialog], refreshInMs };
    this.#modeNote = '';

    const statusLine = statusRows({ status, ...this.#environment }, size.columns);
    const working = activity
      ? ['', ...activity.rows(size.columns, this.#dialogs.hasQuestion), ...this.#queueRows(size)]
      : [];
    // The status is above the input because terminals disagree on where the cursor goes when a row under it rewraps.
    const bottom = [...working, '', ...statusLine, ...this.#composer.rows(size, this.#placeholder)];
    const room = size.rows - bottom.length;
    return { live: [...(room > 0 ? transcript.liveRows().slice(-room) : []), ...bottom], refreshInMs };
  }

  /**
   * Puts queued text back in the input. A command is put back only if it is alone, because a message joined to `!ls`
   * would run as shell code.
   */
  #returnToInput(queued: string[]): void {
    const isAlone = queued.length === 1 && this.#composer.isEmpty;
    const dropped = isAlone ? [] : queued.filter(parseCommand);
    this.#composer.restore(queued.filter((text) => !dropped.includes(text)));
    if (dropped.length > 0) this.#options.transcript.notice(`Not run: ${promptExcerpt(dropped.join(', '))}`);
  }

  get #placeholder(): string {
    if (this.submissions.queue.texts.length > 0) return '↑ edits the last queued message';
    if (this.#options.transcript.hasRunningSubagent) return 'Type to steer · Ctrl+O opens the subagents';
    if (this.submissions.activity?.isInterruptible) return 'Type to steer';
    return this.#options.transcript.recent.length > 0 ? 'Ctrl+O shows calls in full' : 'What shall we work on?';
  }

  #queueRows({ columns }: Size): string[] {
    const queue = this.submissions.queue.texts;
    const rows = queue.slice(0, MAX_QUEUE_ROWS).map((text) => `Queued: ${safeText(text.slice(0, columns * 2))}`);
    if (queue.length > MAX_QUEUE_ROWS) rows.push(`and ${count(queue.length - MAX_QUEUE_ROWS, 'other')}`);
    return rows.map((row) => style.muted(truncateRow(`  ${row.replaceAll('\n', ' ')}`, columns)));
  }
}
