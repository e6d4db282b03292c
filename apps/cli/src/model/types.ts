import type { Message, MessageParam, Tool } from '@anthropic-ai/sdk/resources/messages';
import type { AgentEvent } from '../agent/events.ts';

/** What comes before the messages. It must not change under a conversation: the cache and signed thinking rest on it. */
export interface Prefix {
  system: string;
  tools: Tool[];
}

export interface ModelRequest extends Prefix {
  messages: readonly MessageParam[];
  /** A request that will not be continued: it is neither cached nor thought about, and its reply is this short. */
  oneOff?: { maxTokens: number };
}

export interface Reply {
  message: Message;
  /** The calls whose input did not arrive as a whole JSON object. */
  brokenCalls: Set<unknown>;
}

export interface TokenCounts {
  input_tokens: number;
  output_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
}

/** What one request used, whether or not its reply arrived whole. */
export interface Spend {
  model: string;
  tokens: TokenCounts;
}

export interface RequestControls {
  signal: AbortSignal;
  onSpend(spend: Spend): void;
}

export type ModelEvent = Extract<AgentEvent, { type: 'request' | 'text' | 'thinking' | 'retry' }>;

export interface Model {
  readonly id: string;
  /** The context window in tokens, as far as it is known yet. */
  readonly window: number;
  /** As `window`, after finding out what a conversation of this size needs to know. */
  windowFor(usedTokens: number): Promise<number>;
  /** Retries what is worth retrying. Any other failure is a ModelError. */
  stream(request: ModelRequest, controls: RequestControls): AsyncGenerator<ModelEvent, Reply>;
}
