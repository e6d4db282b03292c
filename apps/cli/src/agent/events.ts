import type { Progress, ToolResult } from '@helve/core';
import type { AssistantMessage, Message, ModelEvent } from '@helve/model';

export type TurnEnding = 'done' | 'interrupted' | 'max_turns' | 'max_budget' | 'failed';

/** Everything that happens in a turn, as plain JSON. Later releases may add event types and fields. */
export type AgentEvent =
  | ModelEvent
  /** The reply is complete, and has been stored. */
  | { type: 'reply'; message: AssistantMessage }
  /** The call is queued. Exactly one `result` follows. */
  | { type: 'call'; id: string; name: string; input: unknown }
  /** The call was approved, and is running. */
  | { type: 'running'; id: string }
  | { type: 'progress'; id: string; progress: Progress }
  | { type: 'result'; id: string; result: ToolResult; denied: boolean }
  /** The results of one reply's calls, as the model receives them. */
  | { type: 'results'; message: Message }
  | { type: 'compacting' }
  | { type: 'notice'; text: string }
  /** Always the last event. `error` names the cause and the remedy. */
  | { type: 'end'; ending: TurnEnding; error?: string };
