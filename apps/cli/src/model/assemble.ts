import type {
  ContentBlock,
  Message,
  RawContentBlockDelta,
  RawMessageStreamEvent,
} from '@anthropic-ai/sdk/resources/messages';
import { isObject, parseJson } from '@helve/system';
import { ModelError } from './failure.ts';
import type { ModelEvent, Reply } from './types.ts';

/**
 * Builds a reply from a stream's events. The SDK's own accumulator completes cut-off JSON by guessing,
 * and a call must never run on a guess.
 */
export class Assembler {
  /** As far as it has arrived. */
  message: Message | undefined;
  readonly #blocks = new Map<number, ContentBlock>();
  readonly #inputs = new Map<ContentBlock, string>();

  /** Gives what there is to show of the event. */
  add(event: RawMessageStreamEvent): ModelEvent | undefined {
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

  /** Call it at `message_stop`, and no sooner. */
  finish(): Reply {
    if (!this.message) throw new ModelError('The reply had no beginning.', { kind: 'transient' });
    const brokenCalls = new Set<unknown>();
    for (const [block, json] of this.#inputs) {
      if (block.type !== 'tool_use' || !json.trim()) continue;
      const input = parseJson(json);
      block.input = isObject(input) ? input : undefined;
      if (!block.input) brokenCalls.add(block);
    }
    return { message: { ...this.message, content: [...this.#blocks.values()] }, brokenCalls };
  }

  #extend(block: ContentBlock | undefined, delta: RawContentBlockDelta): ModelEvent | undefined {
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
    if (block && delta.type === 'input_json_delta')
      this.#inputs.set(block, (this.#inputs.get(block) ?? '') + delta.partial_json);
    return undefined;
  }
}
