import { format } from 'node:util';
import type { ProgramSearch } from '@helve/system';
import { loadHighlighter } from '@helve/ui';
import { describeJobEnd } from '../../agent/jobs.ts';
import type { Agent } from '../../agent/types.ts';
import { onShutdown } from '../../setup/shutdown.ts';
import { App } from './app.ts';
import { nameClashes } from './commands/registry.ts';
import { FRAME_MS, Terminal } from './screen/terminal.ts';
import { replay } from './transcript/replay.ts';
import { Transcript } from './transcript/transcript.ts';
import { welcomeRows } from './welcome.ts';

interface TerminalOptions {
  /** Sent at once, as if it had been typed. */
  prompt?: string;
  /** Start with the list of conversations to resume. */
  pickConversation?: boolean;
  historyFile: string;
  notifications: boolean;
  /** Where to find the editor and the clipboard's program. */
  programs: ProgramSearch;
  /** Called when the first screen has been drawn. */
  onFirstFrame(): void;
}

/** How long exiting waits for an interrupted turn to be stored. */
const STOP_WAIT_MS = 3000;

/** Runs the interactive screen until the user exits, and returns the exit code. */
export async function startTerminal(agent: Agent, options: TerminalOptions): Promise<number> {
  const terminal = new Terminal();
  const transcript = new Transcript(terminal, agent);
  const { promise: left, resolve: exit, reject: crash } = Promise.withResolvers<void>();
  const app = new App({ ...options, agent, terminal, transcript, exit });
  const stop = (): Promise<unknown> =>
    Promise.race([app.submissions.interrupt(), new Promise((resolve) => setTimeout(resolve, STOP_WAIT_MS).unref())]);

  transcript.showRows((columns) => welcomeRows(agent, columns));
  if (agent.history().length > 0) {
    await loadHighlighter();
    replay(agent.history(), transcript);
  }
  agent.onNotice((text) => transcript.notice(text, 'warning'));
  agent.onJobEnd((job) => {
    const hasSucceeded = job.ending?.kind === 'exit' && job.ending.code === 0;
    transcript.notice(describeJobEnd(job), hasSucceeded ? 'info' : 'warning');
  });
  for (const text of nameClashes(agent)) transcript.notice(text, 'warning');
  // A signal or a closed terminal must end the turn as Esc does, so that it is stored and can be undone.
  onShutdown(stop);
  const restoreConsole = redirectConsole((text) => transcript.notice(text));
  // An uncaught error exits through the `finally` block, so that it is printed after the terminal is restored. If
  // custom tools are loaded, a listener already exists and reports the error as theirs.
  for (const event of ['uncaughtException', 'unhandledRejection']) {
    if (process.listenerCount(event) === 0) process.once(event, crash);
  }
  try {
    terminal.open(app);
    // This work starts processes and loads code, so the keys that were typed during start-up get a frame first.
    setTimeout(() => {
      options.onFirstFrame();
      void app.refreshStatus().then(() => agent.warmUp());
    }, FRAME_MS);
    if (agent.history().length > 0) void mentionRewoundFiles(agent, transcript);
    if (options.pickConversation) app.submissions.submit('/resume');
    if (options.prompt) app.submitTyped(options.prompt);
    await left;
    return 0;
  } finally {
    await stop();
    if (agent.history().length > 0) transcript.notice(`To continue: helve --resume ${agent.status().conversationId}`);
    terminal.close();
    restoreConsole();
  }
}

async function mentionRewoundFiles(agent: Agent, transcript: Transcript): Promise<void> {
  const plans = await agent.restoreAttempt({ dryRun: true });
  if (plans.length > 0) transcript.notice('This conversation’s files were rewound. /redo brings them back.');
}

/** A custom tool may write to the console, which would corrupt the live region. */
function redirectConsole(show: (text: string) => void): () => void {
  const { log, info, debug, warn, error } = console;
  const divert = (...values: unknown[]): void => show(format(...values));
  Object.assign(console, { log: divert, info: divert, debug: divert, warn: divert, error: divert });
  return () => Object.assign(console, { log, info, debug, warn, error });
}
