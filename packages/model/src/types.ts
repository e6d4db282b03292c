import type { AssistantMessage, Block, Message, ReportedUsage, TokenCounts, ToolSpec } from './messages.ts';

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

/** What comes before the messages. Changing it during a conversation invalidates the cache and signed thinking. */
export interface Prefix {
  system: string;
  tools: ToolSpec[];
}

export interface ModelRequest extends Prefix {
  messages: readonly Message[];
  /** Marks a request that will not be continued. It is not cached, uses no thinking, and has this output limit. */
  oneOff?: { maxTokens: number };
}

export interface Reply {
  message: AssistantMessage;
  /** The calls whose input did not arrive as a complete JSON object. */
  brokenCalls: Set<Block>;
}

/** What one attempt used, even if its reply did not arrive completely. */
export interface Spend {
  model: string;
  tokens: TokenCounts;
}

export type Delta = { type: 'text'; text: string } | { type: 'thinking'; text: string };

export type ModelEvent =
  /** A request was sent to the model. */
  | { type: 'request' }
  | Delta
  /** The request failed and will be sent again. Discard what it had streamed. */
  | { type: 'retry'; attempt: number; delayMs: number; reason: string };

export interface ProviderRequest extends Prefix {
  model: string;
  messages: readonly Message[];
  maxTokens: number;
  useThinking: boolean;
  useCache: boolean;
  effort?: Effort;
}

export interface AttemptControls {
  signal: AbortSignal;
  /** Called when the server has accepted the request. */
  onResponse(): void;
  /** Called once, when the attempt ends in any way, if the server reported any usage. */
  onUsage(usage: ReportedUsage): void;
}

/** One API on one server. It reports every failure as a ModelError. */
export interface Provider {
  /** The server's address and the source of the credential, for the user. It contains no secret. */
  readonly description: string;
  /** Makes one attempt. */
  stream(request: ProviderRequest, controls: AttemptControls): AsyncGenerator<Delta, Reply>;
  /** The model's context window, if the server reports one. It never rejects. */
  fetchWindow(model: string): Promise<number | undefined>;
  /** Checks the address and the credential without spending tokens. */
  check(model: string): Promise<void>;
}

export interface RequestControls {
  signal: AbortSignal;
  onSpend(spend: Spend): void;
}

export interface Model {
  readonly id: string;
  /** The context window in tokens, as far as it is known yet. */
  readonly window: number;
  /** Like `window`, but first looks the window up if a conversation of this size could be near it. */
  windowFor(usedTokens: number): Promise<number>;
  /** Retries temporary failures. Any other failure is a ModelError. */
  stream(request: ModelRequest, controls: RequestControls): AsyncGenerator<ModelEvent, Reply>;
}
