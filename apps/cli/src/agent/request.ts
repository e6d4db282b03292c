import type { Reply } from '@helve/model';
import { ModelError } from '@helve/model';
import { compact } from './compaction/compact.ts';
import { estimateTokens, hasItem, isUsersText, textBlock } from './conversation/blocks.ts';
import { UserError } from './errors.ts';
import type { AgentEvent } from './events.ts';
import type { TurnContext } from './turn-context.ts';

/** The share of the window at which the history is compacted. The rest is room for the reply. */
const COMPACT_AT = 0.8;
/** A history smaller than this share of the window would not shrink. */
const MIN_HISTORY_SHARE = 0.15;
const MAX_COMPACTIONS = 3;
const MAX_REFUSED_TOOLS = 5;

/** What has been tried so far in order to get one reply. */
interface Recovery {
  compactions: number;
  refusedTools: string[];
}

/** Gets the next reply. A history that is too long, or holds something that the server refuses, is repaired first. */
export async function* requestReply(turn: TurnContext): AsyncGenerator<AgentEvent, Reply> {
  const { model, conversation } = turn;
  const { context } = conversation;
  turn.serverTools?.update(turn);
  const window = await model.windowFor(context.tokens);
  const isFull =
    context.tokens > window * COMPACT_AT &&
    context.tokens - estimateTokens(context.prefix) > window * MIN_HISTORY_SHARE;
  if (isFull && canCompact(turn)) yield* compact(turn);

  const recovery: Recovery = { compactions: 0, refusedTools: [] };
  for (;;) {
    try {
      return yield* streamReply(turn);
    } catch (error) {
      if (!(error instanceof ModelError && (yield* recoverFromRejection(turn, error, recovery)))) throw error;
    }
  }
}

/** Changes the request so that the server may accept it. False if nothing is left to try. */
async function* recoverFromRejection(
  turn: TurnContext,
  error: ModelError,
  recovery: Recovery,
): AsyncGenerator<AgentEvent, boolean> {
  const { conversation } = turn;
  const { messages, prefix } = conversation.context;
  const { diagnosis } = error;
  const continuing = (how: string): AgentEvent => ({ type: 'notice', text: `${error.message} Continuing ${how}.` });

  if (diagnosis.kind === 'overflow') {
    if (recovery.compactions >= MAX_COMPACTIONS || !canCompact(turn)) throw overflowError(error);
    yield* compact(turn, { failedAttempts: recovery.compactions++ });
  } else if (diagnosis.kind === 'bad-tool') {
    const name = prefix?.tools[diagnosis.index]?.name;
    if (!name || recovery.refusedTools.push(name) > MAX_REFUSED_TOOLS) return false;
    // Starting from the current tools also drops the other tools of an MCP server that the user has removed.
    const tools = turn.buildPrefix().tools.filter((tool) => !recovery.refusedTools.includes(tool.name));
    conversation.add({ type: 'prefix', system: prefix.system, tools });
    yield continuing(`without the tool ${name}`);
  } else if (diagnosis.kind !== 'rejected') return false;
  else if (diagnosis.item !== 'other' && hasItem(messages, diagnosis.item)) {
    conversation.add({ type: 'drop', item: diagnosis.item });
    yield continuing(`without the earlier ${diagnosis.item}`);
  } else if (canCompact(turn) && recovery.compactions++ === 0) {
    yield continuing('from a summary instead');
    yield* compact(turn, { keepLatest: false });
  } else return false;
  return true;
}

/** A conversation with a single request cannot be summarised. */
function canCompact({ conversation: { context } }: TurnContext): boolean {
  return context.messages.length > 1 || (context.messages[0]?.content.filter(isUsersText).length ?? 0) > 1;
}

function overflowError({ message }: ModelError): UserError {
  return new UserError(
    `The request does not fit the model's context window, and compacting cannot make it. ${message} Shorten the request or the instructions, offer fewer tools, or use a larger window.`,
  );
}

/** After an interrupt, the text that the user saw stays in the conversation. */
async function* streamReply(turn: TurnContext): AsyncGenerator<AgentEvent, Reply> {
  const { model, conversation, signal } = turn;
  const { prefix = turn.buildPrefix(), messages } = conversation.context;
  const events = model.stream({ ...prefix, messages }, turn);
  let seen = '';
  try {
    for (let step = await events.next(); ; step = await events.next()) {
      if (step.done) return step.value;
      if (step.value.type === 'text') seen += step.value.text;
      else if (step.value.type === 'retry') seen = '';
      yield step.value;
    }
  } catch (error) {
    if (signal.aborted && seen.trim())
      conversation.add({ type: 'reply', content: [textBlock(seen)], model: model.id, tokens: 0 });
    throw error;
  }
}
