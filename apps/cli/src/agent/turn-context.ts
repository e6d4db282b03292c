import type { User } from '@helve/core';
import type { Model, Prefix, RequestControls } from '@helve/model';
import type { Scope } from '@helve/runtime';
import type { Conversation } from './conversation/conversation.ts';
import type { GivenFiles } from './conversation/records.ts';
import type { Hooks } from './hooks/hooks.ts';
import type { Instructions } from './instructions/instructions.ts';

/** Everything that the loop needs for one turn. */
export interface TurnContext extends RequestControls {
  model: Model;
  scope: Scope;
  conversation: Conversation;
  user?: User;
  hooks?: Hooks;
  /** Builds the prefix from the current instructions and tools. */
  buildPrefix(): Prefix & { instructionFiles: GivenFiles };
  instructions: Instructions;
  maxTurns?: number;
  isOverBudget(): boolean;
}
