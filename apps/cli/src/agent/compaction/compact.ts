import { estimateTokens, noteBlock, without } from '../conversation/blocks.ts';
import type { AgentEvent } from '../events.ts';
import type { Work } from '../work.ts';
import { keptRequests, splitHistory } from './select.ts';
import { summarize } from './summarize.ts';

/** Shares of the window. */
const ROOM = { latestWork: 0.2, requests: 0.15 };
/** The latest work is at most this share of the history, so that even a short history shrinks. */
const LATEST_SHARE = 0.3;

interface CompactOptions {
  /** What the user wants the summary to dwell on. */
  focus?: string;
  /** How many compactions in a row were not enough. Each leaves a third of the room. */
  pressure?: number;
  keepLatest?: boolean;
}

/** Replaces the model's history with the user's requests, a summary and the latest work. The stored one stays whole. */
export async function* compact(
  work: Work,
  { focus, pressure = 0, keepLatest = true }: CompactOptions = {},
): AsyncGenerator<AgentEvent> {
  const { conversation, model } = work;
  const { context } = conversation;
  const before = context.tokens;
  yield { type: 'compacting' };

  const window = model.window / 3 ** pressure;
  const room = Math.min(window * ROOM.latestWork, estimateTokens(context.messages) * LATEST_SHARE);
  // Signed thinking is bound to the history that is about to go.
  const history = without(context.messages, 'thinking');
  const { earlier, latest } = keepLatest ? splitHistory(history, room) : { earlier: history, latest: [] };
  const summary = yield* summarize(work, { messages: history, window, focus });
  const requests = keptRequests(earlier, window * ROOM.requests, { lastIsWhole: !latest.length });
  const note = noteBlock(
    `The conversation was compacted. The user's requests follow this summary of the work so far.\n\n${summary}`,
  );
  conversation.add({ type: 'compaction', messages: [{ role: 'user', content: [note, ...requests] }, ...latest] });
  // The cache is lost anyway, so this is the moment to take in changed instructions.
  conversation.add({ type: 'prefix', ...work.freshPrefix() });
  yield {
    type: 'notice',
    text: `Compacted the conversation from about ${thousands(before)} tokens to ${thousands(context.tokens)}.`,
  };
}

const thousands = (tokens: number): string => `${Math.max(1, Math.round(tokens / 1000))}k`;
