// The stored form of a conversation: a header, then one record on each line. The file is only appended to.

import type { Author } from '@helve/checkpoint';
import type { Block, Message, Prefix, Spend, ToolResultBlock } from '@helve/model';
import { isObject } from '@helve/system';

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
  /** For a subagent: the conversation and the call that started it. */
  parent?: { conversation: string; call: string };
  /** For a fork: the conversations whose changes, up to a time, are its own too. */
  ancestors?: Author['ancestors'];
}

/** State that notes have told the model about. A missing field means that it did not change. */
export interface Announced {
  planMode?: boolean;
  /** The permission mode. */
  mode?: string;
  /** Text that was appended to the system prompt after the prefix was fixed. */
  instructions?: string;
  /** The project's new path, after it was moved. */
  workspace?: string;
  /** By tool, each description that has changed from the one in the prefix. It is empty if the tool is gone. */
  toolDescriptions?: Record<string, string>;
  /** A hash of each current note about an MCP server. */
  serverNotes?: string[];
}

/** Where a prompt was sent, if that was not Anthropic. */
export interface Recipient {
  model: string;
  /** The provider and its host. */
  server: string;
}

/** An instruction file that the model was given. */
interface GivenFile {
  hash: string;
  /** The file whose reading or writing made it apply. It is missing if the instructions apply from the start. */
  trigger?: string;
}

/** By path. Null means that the model was told that the file no longer applies. */
export type GivenFiles = Record<string, GivenFile | null>;

export type ConversationRecord =
  | ({ type: 'prefix'; instructionFiles?: GivenFiles } & Prefix)
  /** What the user typed, after any notes that go with it. The turn's checkpoints have the same `id`. */
  | { type: 'prompt'; id?: string; content: Block[]; at: number; announced?: Announced; recipient?: Recipient }
  /** What the user typed during a turn, after any notes that go with it. */
  | { type: 'steering'; content: Block[] }
  /** Something that Helve tells the model. */
  | { type: 'note'; text: string; instructionFiles?: GivenFiles; announced?: Announced }
  /** `tokens` is the size of the whole context with this reply in it, as the server counted it. */
  | { type: 'reply'; content: Block[]; model: string; tokens: number }
  | { type: 'result'; block: ToolResultBlock }
  /** `subagent` is set if one of this conversation's subagents made the request. Its `id` names its own file. */
  | ({ type: 'spend'; subagent?: { id: string; description: string } } & Spend)
  /** From here on, the model gets these in place of all the messages before. */
  | { type: 'compaction'; messages: Message[] }
  /** From here on, the model gets the messages before without these, and without their thinking. */
  | { type: 'drop'; item: 'images' | 'thinking' };

const isString = (value: unknown): boolean => typeof value === 'string';
const isList = (value: unknown): boolean => Array.isArray(value) && value.every(isObject);

/** The fields that each record needs. The contents of the blocks are left for the server to validate. */
const SHAPES: Record<ConversationRecord['type'], (line: Record<string, unknown>) => boolean> = {
  prefix: ({ system, tools }) => isString(system) && isList(tools),
  prompt: ({ content }) => isList(content),
  steering: ({ content }) => isList(content),
  note: ({ text }) => isString(text),
  reply: ({ content, model }) => isList(content) && isString(model),
  result: ({ block }) => isObject(block),
  spend: ({ model, tokens }) => isString(model) && isObject(tokens),
  compaction: ({ messages }) => Array.isArray(messages) && messages.every((each) => isList(each?.content)),
  drop: ({ item }) => isString(item),
};

export const isRecord = (line: unknown): line is ConversationRecord =>
  isObject(line) && Object.hasOwn(SHAPES, String(line.type)) && SHAPES[line.type as ConversationRecord['type']](line);

export const isHeader = (line: unknown): line is Header => isObject(line) && line.format === FORMAT;
