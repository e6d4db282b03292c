import type { User } from '@helve/core';
import type { Model, Prefix, RequestControls } from '@helve/model';
import type { Scope } from '@helve/runtime';
import type { Conversation } from './conversation/conversation.ts';
import type { GivenFiles } from './conversation/records.ts';
import type { EventQueue } from './event-queue.ts';
import type { AgentEvent } from './events.ts';
import type { Hooks } from './hooks/hooks.ts';
import type { Instructions } from './instructions/instructions.ts';
import type { ServerTools } from './mcp/server-tools.ts';
import type { Notes } from './notes.ts';
import type { StructuredOutput } from './structured-output.ts';

/** Everything that the loop needs for one turn. */
export interface TurnContext extends RequestControls {
  model: Model;
  scope: Scope;
  conversation: Conversation;
  user?: User;
  hooks?: Hooks;
  serverTools?: ServerTools;
  /** Builds the prefix from the current instructions and tools. */
  buildPrefix(): Prefix & { instructionFiles: GivenFiles };
  instructions: Instructions;
  maxTurns?: number;
  isOverBudget(): boolean;
  notes: Notes;
  /** Events that are put here while calls run are yielded along with those of the calls. */
  events?: EventQueue;
  /** Adds the messages that the user has sent since the last request. */
  deliverSteering?(): AsyncGenerator<AgentEvent>;
  /** Whether there is such a message. */
  hasSteering?(): boolean;
  output?: StructuredOutput;
}

/** What the caller of a turn supplies. */
export type TurnControls = Pick<TurnContext, 'signal' | 'user'> & { events: EventQueue };
