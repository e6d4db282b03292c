import type { ReasoningFieldRule } from './errors.ts';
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

/** What a price is looked up by. */
export interface PricedModel {
  /** The model's name, which is its key in the user's own prices. */
  model: string;
  /** Its entry in the published table. Null if it can have none; absent if the name is one of Anthropic's ids. */
  listing?: Listing | null;
}

export type Listing = { id: string } & ({ providerId: string } | { providerApiUrl: string });

/** What one attempt used, even if its reply did not arrive completely. */
export interface Spend extends PricedModel {
  tokens: TokenCounts;
  /** The server answered without counting tokens, so the cost is unknown. */
  isUncounted?: true;
}

export type Delta =
  | { type: 'text'; text: string }
  | { type: 'thinking'; text: string }
  /** A call to this tool is arriving, and its input has this many characters so far. */
  | { type: 'tool_input'; name: string; length: number };

export type ModelEvent =
  /** A request was sent to the model. */
  | { type: 'request' }
  | Delta
  | { type: 'notice'; text: string }
  /** The request failed and will be sent again. Discard what it had streamed. */
  | { type: 'retry'; attempt: number; delayMs: number; reason: string };

export interface ProviderRequest extends Prefix {
  model: string;
  messages: readonly Message[];
  maxTokens: number;
  useThinking: boolean;
  useCache: boolean;
  useStreamOptions: boolean;
  reasoningField?: ReasoningFieldRule;
  effort?: Effort;
}

export interface AttemptControls {
  signal: AbortSignal;
  /** Called when the server has accepted the request, and for each chunk of its response, even a ping. */
  onActivity(): void;
  /** Called once, when the attempt ends in any way, if the server reported any usage. `model` is the one it named. */
  onUsage(usage: ReportedUsage, model?: string): void;
}

/** One API on one server. It reports every failure as a ModelError. */
export interface Provider {
  /** Makes one attempt. */
  stream(request: ProviderRequest, controls: AttemptControls): AsyncGenerator<Delta, Reply>;
}

export interface RequestControls {
  signal: AbortSignal;
  onSpend(spend: Spend): void;
}

export interface Model {
  /** The model's name, with its provider's prefix. */
  readonly id: string;
  /** See `ModelAddress.server`. */
  readonly server: string | undefined;
  /** The context window in tokens, as far as it is known yet. */
  readonly window: number;
  /** Like `window`, but first looks the window up if a conversation of this size could be near it. */
  windowFor(usedTokens: number): Promise<number>;
  /** Loads the API's library ahead of the first request. A failure is left for that request to report. */
  preload(): Promise<void>;
  /** Retries temporary failures. Any other failure is a ModelError. */
  stream(request: ModelRequest, controls: RequestControls): AsyncGenerator<ModelEvent, Reply>;
  /** Makes one attempt at a request of a few tokens, and returns any warnings. A failure is a ModelError. */
  check(signal: AbortSignal): Promise<string[]>;
  /** False if the price is unknown. The catalog must have been loaded. */
  hasPrice(): boolean;
}
