// Helve's message types. Conversations are stored in this JSON shape, so a field can be added but never changed.
import type { ImageType, InputJsonSchema } from '@helve/core';

export interface TextBlock {
  type: 'text';
  text: string;
}

export interface ImageBlock {
  type: 'image';
  source: { type: 'base64'; media_type: ImageType; data: string };
}

/** A model's reasoning, or opaque data that its provider needs back. No other provider is sent it. */
export type ThinkingBlock = (
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'redacted_thinking'; data: string }
) & {
  /** The provider that made it. It is absent for `anthropic`. */
  origin?: string;
  /** Signatures and item ids, in the form of the AI SDK's provider metadata. */
  metadata?: Record<string, unknown>;
  /** The block holds no reasoning, only the metadata of the text or call that follows it. */
  describesNext?: true;
};

export interface ToolUseBlock {
  type: 'tool_use';
  id: string;
  name: string;
  input: unknown;
}

export interface ToolResultBlock {
  type: 'tool_result';
  tool_use_id: string;
  content: string | (TextBlock | ImageBlock)[];
  is_error?: boolean;
}

export type Block = TextBlock | ImageBlock | ThinkingBlock | ToolUseBlock | ToolResultBlock;

export interface Message {
  role: 'user' | 'assistant';
  content: Block[];
}

export interface TokenCounts {
  input_tokens: number;
  output_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
}

/** Servers leave out the counts that they do not keep. */
export type ReportedUsage = { [Kind in keyof TokenCounts]?: number | null };

export type StopReason =
  | 'end_turn'
  | 'tool_use'
  | 'stop_sequence'
  | 'pause_turn'
  | 'max_tokens'
  | 'model_context_window_exceeded'
  | 'schema_enforcement_failed'
  | 'refusal';

/** A model's complete answer to one request. */
export interface AssistantMessage extends Message {
  id: string;
  type: 'message';
  role: 'assistant';
  model: string;
  /** Some proxies end a complete reply with no reason. */
  stop_reason: StopReason | null;
  stop_details?: { explanation?: string | null } | null;
  usage: ReportedUsage;
}

export interface ToolSpec {
  name: string;
  description: string;
  input_schema: InputJsonSchema;
  /** Asks for the input in pieces. It is stored, since adding it later would change what signed thinking is bound to. */
  eager_input_streaming?: true;
}
