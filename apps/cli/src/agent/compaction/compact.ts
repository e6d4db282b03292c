import { estimateTokens, noteBlock, withoutItem } from '../conversation/blocks.ts';
import type { AgentEvent } from '../events.ts';
import type { TurnContext } from '../turn-context.ts';
import { keptRequests, splitHistory } from './select.ts';
import { summarize } from './summarize.ts';

/** Shares of the window. */
const WINDOW_SHARE = { latestWork: 0.2, requests: 0.15 };
/** The latest work is at most this share of the history, so that even a short history shrinks. */
const LATEST_SHARE = 0.3;

interface CompactOptions {
  /** What the user wants the summary to focus on. */
  focus?: string;
  /** How many compactions in a row were not enough. Each one divides the space by three. */
  failedAttempts?: number;
  keepLatest?: boolean;
}

/** Replaces the model's history with the user's requests, a summary and the latest work. The stored history is kept. */
export async function* compact(
  turn: TurnContext,
  { focus, failedAttempts = 0, keepLatest = true }: CompactOptions = {},
): AsyncGenerator<AgentEvent> {
  const { conversation, model } = turn;
  const { context } = conversation;
  const before = context.tokens;
  if (turn.hooks && !(await turn.hooks.beforeCompaction(turn, focus))) return;
  yield { type: 'compacting' };

  const window = model.window / 3 ** failedAttempts;
  const room = Math.min(window * WINDOW_SHARE.latestWork, estimateTokens(context.messages) * LATEST_SHARE);
  // Signed thinking is bound to the history that is about to be replaced.
  const history = withoutItem(context.messages, 'thinking');
  const { earlier, latest } = keepLatest ? splitHistory(history, room) : { earlier: history, latest: [] };
  const summary = yield* summarize(turn, { messages: history, window, focus });
  const requests = keptRequests(earlier, window * WINDOW_SHARE.requests, { lastIsWhole: !latest.length });
  const note = noteBlock(
    `The conversation was compacted. The user's requests follow this summary of the work so far.\n\n${summary}`,
  );
  conversation.add({ type: 'compaction', messages: [{ role: 'user', content: [note, ...requests] }, ...latest] });
  // The summary does not hold the files' text, so Write must not replace one from memory.
  turn.scope.forgetFilesRead();
  // The cache is lost anyway, so changed instructions are loaded now.
  conversation.add({ type: 'prefix', ...turn.buildPrefix() });
  turn.serverTools?.announce(turn);
  for (const text of (await turn.hooks?.afterCompaction(turn)) ?? []) conversation.add({ type: 'note', text });
  yield {
    type: 'notice',
    text: `Compacted the conversation from about ${thousands(before)} tokens to ${thousands(context.tokens)}.`,
  };
}

const thousands = (tokens: number): string => `${Math.max(1, Math.round(tokens / 1000))}k`;
