import type {
  LanguageModelV4FinishReason,
  LanguageModelV4StreamPart,
  LanguageModelV4Usage,
  SharedV4ProviderMetadata,
} from '@ai-sdk/provider';
import { isObject, parseJson, quoteLargeIntegers } from '@helve/system';
import type { Block, ReportedUsage, StopReason } from '../messages.ts';
import type { Delta, Reply } from '../types.ts';

/** A block that is still arriving. The `text` of a call is its input, as JSON. */
interface Draft {
  kind: 'text' | 'reasoning' | 'tool';
  id: string;
  text: string;
  toolName: string;
  metadata?: SharedV4ProviderMetadata;
}

const STOP_REASONS: Partial<Record<LanguageModelV4FinishReason['unified'], StopReason>> = {
  length: 'max_tokens',
  'content-filter': 'refusal',
};

/** Builds a reply from the parts of the AI SDK's stream. */
export class ReplyAssembler {
  readonly #drafts: Draft[] = [];
  #id: string | undefined;

  /** Returns what the part adds to the content, if anything. */
  add(part: LanguageModelV4StreamPart): Delta | undefined {
    switch (part.type) {
      case 'response-metadata':
        this.#id = part.id ?? this.#id;
        return undefined;
      case 'text-start':
      case 'reasoning-start':
        this.#start(part.type === 'text-start' ? 'text' : 'reasoning', part);
        return undefined;
      case 'text-end':
      case 'reasoning-end':
        this.#continue(part.type === 'text-end' ? 'text' : 'reasoning', part);
        return undefined;
      case 'text-delta':
        this.#continue('text', part).text += part.delta;
        return part.delta ? { type: 'text', text: part.delta } : undefined;
      case 'reasoning-delta':
        this.#continue('reasoning', part).text += part.delta;
        return part.delta ? { type: 'thinking', text: part.delta } : undefined;
      case 'tool-input-start':
        this.#start('tool', part).toolName = part.toolName;
        return undefined;
      case 'tool-input-delta': {
        const draft = this.#continue('tool', part);
        draft.text += part.delta;
        return { type: 'tool_input', name: draft.toolName, length: draft.text.length };
      }
      case 'tool-call': {
        const draft = this.#continue('tool', { ...part, id: part.toolCallId });
        Object.assign(draft, { toolName: part.toolName, text: part.input });
        return undefined;
      }
      default:
        return undefined;
    }
  }

  finish(model: string, { unified }: LanguageModelV4FinishReason, usage: ReportedUsage): Reply {
    const brokenCalls = new Set<Block>();
    const content = this.#drafts.flatMap(({ kind, id, text, toolName, metadata }): Block[] => {
      const thinking = { type: 'thinking', thinking: '', signature: '', ...(metadata && { metadata }) } as const;
      if (kind === 'reasoning') return [{ ...thinking, thinking: text }];
      // Metadata has a block of its own, so that it is dropped whenever reasoning is.
      const description: Block[] = metadata ? [{ ...thinking, describesNext: true }] : [];
      if (kind === 'text') return text.trim() ? [...description, { type: 'text', text }] : [];
      const input = text.trim() ? parseJson(quoteLargeIntegers(text)) : {};
      const call: Block = { type: 'tool_use', id, name: toolName, input: isObject(input) ? input : undefined };
      if (!call.input) brokenCalls.add(call);
      return [...description, call];
    });
    // Some servers end a reply that has calls with "stop".
    const hasCall = this.#drafts.some(({ kind }) => kind === 'tool');
    const stop_reason = STOP_REASONS[unified] ?? (hasCall ? 'tool_use' : 'end_turn');
    const id = this.#id ?? `msg_${crypto.randomUUID()}`;
    return { message: { id, type: 'message', role: 'assistant', model, content, stop_reason, usage }, brokenCalls };
  }

  #start(kind: Draft['kind'], { id, providerMetadata }: PartOfBlock): Draft {
    const draft = { kind, id, text: '', toolName: '', metadata: providerMetadata };
    this.#drafts.push(draft);
    return draft;
  }

  #continue(kind: Draft['kind'], part: PartOfBlock): Draft {
    const draft = this.#drafts.findLast((each) => each.kind === kind && each.id === part.id) ?? this.#start(kind, part);
    draft.metadata = part.providerMetadata ?? draft.metadata;
    return draft;
  }
}

interface PartOfBlock {
  id: string;
  providerMetadata?: SharedV4ProviderMetadata;
}

/** Helve's `input_tokens` leaves out the cached ones, as Anthropic's does. */
export function usageOf({ inputTokens, outputTokens }: LanguageModelV4Usage): ReportedUsage {
  const { total = 0, cacheRead = 0, cacheWrite = 0 } = inputTokens;
  return {
    input_tokens: Math.max(0, total - cacheRead - cacheWrite),
    output_tokens: outputTokens.total ?? 0,
    cache_read_input_tokens: cacheRead,
    cache_creation_input_tokens: cacheWrite,
  };
}
