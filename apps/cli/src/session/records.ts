// The stored form of a conversation: a header, then one record a line, only ever appended to.
import type { ContentBlockParam, ToolResultBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { Prefix, Spend } from '../model/types.ts';

export const FORMAT = 'helve-conversation';
export const FORMAT_VERSION = 1;

export interface Header {
  format: typeof FORMAT;
  version: number;
  id: string;
  workspace: string;
  createdAt: number;
  /** The start of the first request. */
  title: string;
  forkedFrom?: string;
}

export interface Turn {
  role: 'user' | 'assistant';
  content: ContentBlockParam[];
}

export type ConversationRecord =
  | ({ type: 'prefix' } & Prefix)
  /** What the user typed, after any notes that go with it. */
  | { type: 'prompt'; content: ContentBlockParam[]; at: number }
  /** Something that Helve tells the model. */
  | { type: 'note'; text: string }
  /** `tokens` is the size of the whole context with this reply in it, as the server counted it. */
  | { type: 'reply'; content: ContentBlockParam[]; model: string; tokens: number }
  | { type: 'result'; block: ToolResultBlockParam }
  | ({ type: 'spend' } & Spend)
  /** From here on, the model gets these in place of all the messages before. */
  | { type: 'compaction'; messages: Turn[] }
  /** From here on, the model gets the messages before without these. */
  | { type: 'drop'; item: 'images' | 'thinking' };
