// Keeps reasoning and signatures with the provider that made them.
import type { Block, Message, ThinkingBlock } from './messages.ts';
import { DEFAULT_PROVIDER } from './names.ts';
import type { ModelAddress } from './providers.ts';

export const isThinking = (block: Block): block is ThinkingBlock =>
  block.type === 'thinking' || block.type === 'redacted_thinking';

/** The first release stored the default provider's reasoning with no origin, whatever its address was. */
export const originOf = ({ provider, server }: ModelAddress): string | undefined =>
  provider === DEFAULT_PROVIDER ? undefined : server;

export function markOrigin(content: readonly Block[], origin: string | undefined): void {
  for (const block of content) if (origin && isThinking(block)) block.origin = origin;
}

/** The messages as this provider may get them: without the others' reasoning, and without the marks. */
export function messagesFor(origin: string | undefined, messages: readonly Message[]): Message[] {
  const ownBlock = (block: Block): Block[] => {
    if (!isThinking(block)) return [block];
    const { origin: maker, ...unmarked } = block;
    return maker === origin ? [unmarked] : [];
  };
  return messages.map((message) =>
    message.role === 'assistant' ? { role: message.role, content: message.content.flatMap(ownBlock) } : message,
  );
}
