import type { Message, MessageParam } from '@anthropic-ai/sdk/resources/messages';
import type { Progress, ToolResult } from '@helve/core';

export type TurnEnding = 'done' | 'interrupted' | 'max_turns' | 'max_budget' | 'failed';

/** All that the terminal and the headless printer learn of a turn. Plain JSON. */
export type AgentEvent =
  /** A request went to the model. */
  | { type: 'request' }
  | { type: 'text'; text: string }
  | { type: 'thinking'; text: string }
  /** The request failed and will be sent again. What it had streamed is void. */
  | { type: 'retry'; attempt: number; delayMs: number; reason: string }
  /** The reply is whole, and stored. */
  | { type: 'reply'; message: Message }
  /** The call is queued. Exactly one `result` follows. */
  | { type: 'call'; id: string; name: string; input: unknown }
  /** The call was approved, and runs. */
  | { type: 'running'; id: string }
  | { type: 'progress'; id: string; progress: Progress }
  | { type: 'result'; id: string; result: ToolResult; denied: boolean }
  /** A reply's results, as the model gets them. */
  | { type: 'results'; message: MessageParam }
  | { type: 'compacting' }
  | { type: 'notice'; text: string }
  /** Always the last event. `error` names the cause and the remedy. */
  | { type: 'end'; ending: TurnEnding; error?: string };
