import { messageOf, type Progress, type ToolResult } from '@helve/core';
import type { AssistantMessage, Message, ModelEvent } from '@helve/model';

export type TurnEnding = 'done' | 'interrupted' | 'max_turns' | 'max_budget' | 'max_output_attempts' | 'failed';

export interface EndEvent {
  type: 'end';
  ending: TurnEnding;
  /** Names the cause of a failure, and the remedy. */
  error?: string;
  /** The steering messages that the model did not get, because the turn ended first. */
  undelivered?: string[];
  /** The answer, if the agent has an output schema. */
  output?: object;
}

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
  /** A steering message was stored and goes out with the next request, unless there is a `refusal`. */
  | { type: 'steering'; text: string; refusal?: string }
  /** An event of the subagent that the call `id` started. Its paths are relative to `cwd`, or else to the agent's folder. */
  | { type: 'subagent'; id: string; event: AgentEvent; cwd?: string }
  /** Always the last event. */
  | EndEvent;

export const endOnError = (error: unknown, signal: AbortSignal): EndEvent =>
  signal.aborted ? { type: 'end', ending: 'interrupted' } : { type: 'end', ending: 'failed', error: messageOf(error) };
