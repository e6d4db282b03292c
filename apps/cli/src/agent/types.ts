import type { MessageParam } from '@anthropic-ai/sdk/resources/messages';
import type { Restoration } from '@helve/checkpoint';
import type { User } from '@helve/core';
import type { PermissionMode, Runtime } from '@helve/runtime';
import type { TokenCounts } from '../model/types.ts';
import type { AgentEvent } from './events.ts';

export interface TurnControls {
  signal: AbortSignal;
  user?: User;
}

export interface AgentStatus {
  conversationId: string;
  model: string;
  mode: PermissionMode;
  /** Undefined when a model can be reached. Otherwise, how to connect one. */
  connectionAdvice?: string;
  context: { used: number; window: number };
  usage: TokenCounts;
  /** Undefined if a price is unknown. */
  costUsd?: number;
}

export interface ConversationSummary {
  id: string;
  updatedAt: number;
  /** The start of its first request. */
  title: string;
}

/** All that a front end can do. One turn runs at a time. */
export interface Agent {
  /** The tools, the rules in force, the mode, the sandbox's state and the number of jobs. */
  readonly runtime: Runtime;
  /** Cheap enough to call on every frame. */
  status(): AgentStatus;
  send(prompt: string, controls: TurnControls): AsyncGenerator<AgentEvent>;
  /** Runs a call that the user typed, which approves it. The model is told of it with the next prompt. */
  runTool(name: string, input: unknown, controls: TurnControls): AsyncGenerator<AgentEvent>;
  compact(focus: string, controls: TurnControls): AsyncGenerator<AgentEvent>;
  setModel(model: string): void;
  /** Starts a new conversation. */
  clear(): void;
  conversations(): ConversationSummary[];
  /** Throws, with the cause, if it cannot be opened. */
  resume(id: string): void;
  /** The conversation as the model has it, to show after a resume. Text that Helve added is in `<helve-note>` tags. */
  history(): readonly MessageParam[];
  undo(options?: { force?: boolean }): Promise<Restoration>;
  redo(options?: { force?: boolean }): Promise<Restoration>;
  /** A unified diff of what the agent changed in this conversation. */
  diff(): Promise<string>;
  /** One line for each MCP server: its name, state and tools, or why it failed. */
  mcpReport(): string[];
  /** Notices from outside a turn: a bad setting, no sandbox, a server that died. Earlier ones are replayed. */
  onNotice(listener: (text: string) => void): void;
  close(): Promise<void>;
}
