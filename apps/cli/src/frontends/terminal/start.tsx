import { format } from 'node:util';
import { loadHighlighter } from '@helve/ui';
import type { Agent } from '../../agent/types.ts';
import { onShutdown } from '../../setup/shutdown.ts';
import { App } from './app.ts';
import { Terminal } from './screen/terminal.ts';
import { replay } from './transcript/replay.ts';
import { Transcript } from './transcript/transcript.tsx';
import { Welcome } from './Welcome.tsx';

interface TerminalOptions {
  /** Sent at once, as if it had been typed. */
  prompt?: string;
  /** Start with the list of conversations to resume. */
  pickConversation?: boolean;
  historyFile: string;
}

/** How long leaving waits for an interrupted turn to store its end. */
const STOP_WAIT_MS = 3000;
const SURVEY_DELAY_MS = 50;

/** Runs the interactive screen until the user leaves, and gives the exit code. */
export async function startTerminal(agent: Agent, options: TerminalOptions): Promise<number> {
  const terminal = new Terminal();
  const transcript = new Transcript(terminal, agent.runtime);
  const { promise: left, resolve: exit, reject: crash } = Promise.withResolvers<void>();
  const app = new App({ agent, terminal, transcript, historyFile: options.historyFile, exit });
  const stop = (): Promise<unknown> =>
    Promise.race([app.worker.interrupt(), new Promise((resolve) => setTimeout(resolve, STOP_WAIT_MS).unref())]);

  transcript.show(<Welcome workspace={agent.runtime.workspace} connectionAdvice={agent.status().connectionAdvice} />);
  if (agent.history().length > 0) {
    await loadHighlighter();
    replay(agent.history(), transcript);
  }
  agent.onNotice((text) => transcript.notice(text, 'warning'));
  // So that a signal or a closed terminal leaves the turn as Esc does: stored, and ready to be undone.
  onShutdown(stop);
  const restoreConsole = divertConsole((text) => transcript.notice(text));
  // A stray error ends the program by the usual way out, so it is printed once the terminal is restored.
  // With tools of the user's own, it is likely to be theirs, and their containment already listens.
  for (const event of ['uncaughtException', 'unhandledRejection']) {
    if (process.listenerCount(event) === 0) process.once(event, crash);
  }
  try {
    terminal.open(app);
    // The survey starts processes, which would hold up the first keys.
    setTimeout(() => app.survey(), SURVEY_DELAY_MS);
    if (options.pickConversation) app.worker.submit('/resume');
    if (options.prompt) app.worker.submit(options.prompt);
    await left;
    return 0;
  } finally {
    await stop();
    if (agent.history().length > 0) transcript.notice(`To go on: helve --resume ${agent.status().conversationId}`);
    terminal.close();
    restoreConsole();
  }
}

/** A tool of the user's own may log, which would tear the live region. */
function divertConsole(show: (text: string) => void): () => void {
  const { log, info, debug, warn, error } = console;
  const divert = (...values: unknown[]): void => show(format(...values));
  Object.assign(console, { log: divert, info: divert, debug: divert, warn: divert, error: divert });
  return () => Object.assign(console, { log, info, debug, warn, error });
}
