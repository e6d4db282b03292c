import { ModelError } from '../model/failure.ts';
import type { Reply } from '../model/types.ts';
import { compact } from './compaction/compact.ts';
import { estimateTokens, holds, textBlock } from './conversation/blocks.ts';
import { Failure } from './errors.ts';
import type { AgentEvent } from './events.ts';
import type { Work } from './work.ts';

/** The share of the window at which the history is compacted. The rest is room for the reply. */
const FULL = 0.8;
/** A history smaller than this share of the window would not shrink. */
const WORTH_COMPACTING = 0.15;
const MOST_COMPACTIONS = 3;
const MOST_REFUSED_TOOLS = 5;

/** What has been done so far to get one reply. */
interface Tried {
  compactions: number;
  refusedTools: string[];
}

/** Gets the next reply. A history that is too long, or holds something that the server refuses, is mended first. */
export async function* requestReply(work: Work): AsyncGenerator<AgentEvent, Reply> {
  const { model, conversation } = work;
  const { context } = conversation;
  const window = await model.windowFor(context.tokens);
  const isFull =
    context.tokens > window * FULL && context.tokens - estimateTokens(context.prefix) > window * WORTH_COMPACTING;
  if (isFull && canCompact(work)) yield* compact(work);

  const tried: Tried = { compactions: 0, refusedTools: [] };
  for (;;) {
    try {
      return yield* streamReply(work);
    } catch (error) {
      if (!(error instanceof ModelError && (yield* mend(work, error, tried)))) throw error;
    }
  }
}

/** Changes the request so that the server may take it. False if nothing is left to try. */
async function* mend(work: Work, error: ModelError, tried: Tried): AsyncGenerator<AgentEvent, boolean> {
  const { conversation } = work;
  const { messages, prefix } = conversation.context;
  const { diagnosis } = error;
  const goingOn = (how: string): AgentEvent => ({ type: 'notice', text: `${error.message} Going on ${how}.` });

  if (diagnosis.kind === 'overflow') {
    if (tried.compactions >= MOST_COMPACTIONS || !canCompact(work)) throw nothingFits(error);
    yield* compact(work, { pressure: tried.compactions++ });
  } else if (diagnosis.kind === 'bad-tool') {
    const name = prefix?.tools[diagnosis.index]?.name;
    if (!name || tried.refusedTools.push(name) > MOST_REFUSED_TOOLS) return false;
    // From today's tools, so that a server that the user has since removed takes all of its own with it.
    const tools = work.freshPrefix().tools.filter((tool) => !tried.refusedTools.includes(tool.name));
    conversation.add({ type: 'prefix', system: prefix.system, tools });
    yield goingOn(`without the tool ${name}`);
  } else if (diagnosis.kind !== 'rejected') return false;
  else if (diagnosis.item !== 'other' && holds(messages, diagnosis.item)) {
    conversation.add({ type: 'drop', item: diagnosis.item });
    yield goingOn(`without the earlier ${diagnosis.item}`);
  } else if (canCompact(work) && tried.compactions++ === 0) {
    yield goingOn('from a summary instead');
    yield* compact(work, { keepLatest: false });
  } else return false;
  return true;
}

/** One request on its own can be neither summarised nor cut. */
function canCompact({ conversation: { context } }: Work): boolean {
  return context.messages.length > 1 || (context.messages[0]?.content.length ?? 0) > 1;
}

function nothingFits({ message }: ModelError): Failure {
  return new Failure(
    `The request does not fit the model's context window, and compacting cannot make it. ${message} Shorten the request or the instructions, offer fewer tools, or use a larger window.`,
  );
}

/** After an interrupt, the text that the user saw stays in the conversation. */
async function* streamReply(work: Work): AsyncGenerator<AgentEvent, Reply> {
  const { model, conversation, signal } = work;
  const { prefix = work.freshPrefix(), messages } = conversation.context;
  const events = model.stream({ ...prefix, messages }, work);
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
