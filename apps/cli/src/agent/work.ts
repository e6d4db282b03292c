import type { Runtime } from '@helve/runtime';
import type { Model, Prefix, RequestControls } from '../model/types.ts';
import type { Conversation } from './conversation/conversation.ts';
import type { TurnControls } from './types.ts';

/** All that one turn works with. */
export interface Work extends TurnControls, RequestControls {
  model: Model;
  runtime: Runtime;
  conversation: Conversation;
  /** The prefix as it would be built now, with today's instructions and tools. */
  freshPrefix(): Prefix;
  maxTurns?: number;
  isOverBudget(): boolean;
}
