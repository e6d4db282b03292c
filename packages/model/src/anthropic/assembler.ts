import type {
  ContentBlock,
  Message,
  RawContentBlockDelta,
  RawMessageStreamEvent,
} from '@anthropic-ai/sdk/resources/messages';
import { isObject, parseJson, quoteLargeIntegers } from '@helve/system';
import { ModelError } from '../errors.ts';
import type { AssistantMessage, Block } from '../messages.ts';
import type { Delta, Reply } from '../types.ts';

/**
 * Builds a reply from a stream's events. The SDK's own accumulator completes cut-off JSON by guessing,
 * and a call must never run on a guess.
 */
export class ReplyAssembler {
  /** The message so far, without its content. */
  message: Message | undefined;
  readonly #blocks = new Map<number, ContentBlock>();
  readonly #inputs = new Map<ContentBlock, string>();

  /** Returns what the event adds to the content, if anything. */
  add(event: RawMessageStreamEvent): Delta | undefined {
    if (event.type === 'message_start') this.message = { ...event.message, usage: { ...event.message.usage } };
    else if (event.type === 'content_block_start') this.#blocks.set(event.index, event.content_block);
    else if (event.type === 'content_block_delta') return this.#extend(this.#blocks.get(event.index), event.delta);
    else if (event.type === 'message_delta' && this.message) {
      const counts = Object.entries(event.usage ?? {}).filter(([, count]) => count !== null);
      Object.assign(this.message.usage, Object.fromEntries(counts));
      Object.assign(this.message, event.delta);
    }
    return undefined;
  }

  /** Must not be called before `message_stop`. */
  finish(): Reply {
    if (!this.message) throw new ModelError('The reply had no beginning.', { kind: 'transient' });
    const brokenCalls = new Set<Block>();
    for (const [block, json] of this.#inputs) {
      if (block.type !== 'tool_use' || !json.trim()) continue;
      const input = parseJson(quoteLargeIntegers(json));
      block.input = isObject(input) ? input : undefined;
      if (!block.input) brokenCalls.add(block);
    }
    // A block of a type that Helve does not know is kept unchanged, since the API may need it back.
    const message = { ...this.message, content: [...this.#blocks.values()] } as AssistantMessage;
    return { message, brokenCalls };
  }

  #extend(block: ContentBlock | undefined, delta: RawContentBlockDelta): Delta | undefined {
    if (block?.type === 'text' && delta.type === 'text_delta') {
      block.text += delta.text;
      return { type: 'text', text: delta.text };
    }
    if (block?.type === 'thinking' && delta.type === 'thinking_delta') {
      block.thinking += delta.thinking;
      return { type: 'thinking', text: delta.thinking };
    }
    if (block?.type === 'thinking' && delta.type === 'signature_delta')
      block.signature = (block.signature ?? '') + delta.signature;
    if (block?.type === 'tool_use' && delta.type === 'input_json_delta') {
      const json = (this.#inputs.get(block) ?? '') + delta.partial_json;
      this.#inputs.set(block, json);
      return { type: 'tool_input', name: block.name, length: json.length };
    }
    return undefined;
  }
}
