import type { ContentBlockParam, ToolResultBlockParam } from '@anthropic-ai/sdk/resources/messages';
import { Meter } from '../../model/meter.ts';
import type { Prefix } from '../../model/types.ts';
import { errorResult, estimateTokens, noteBlock, without } from './blocks.ts';
import type { ConversationRecord, StoredMessage } from './records.ts';

const INTERRUPTED =
  'This call was interrupted: Helve stopped before it had a result. It may have run in whole or in part, so check before repeating it.';

/**
 * What the model is sent, as the records so far make it. A live conversation and a resumed one go through the same
 * steps, and whatever records are missing, no call is left without its result.
 */
export class Context {
  prefix: Prefix | undefined;
  messages: StoredMessage[] = [];
  /** The size of a request made now. */
  tokens = 0;
  lastModel: string | undefined;
  lastPromptAt: number | undefined;
  readonly meter = new Meter();
  readonly #callIds = new Set<string>();
  /** The last reply's calls, in order, and whether each has its result. */
  #lastCalls = new Map<string, boolean>();

  apply(record: ConversationRecord): void {
    switch (record.type) {
      case 'prefix':
        this.prefix = { system: record.system, tools: record.tools };
        this.#replace(without(this.messages, 'thinking'));
        break;
      case 'prompt':
        this.lastPromptAt = record.at;
        this.#say('user', record.content);
        break;
      case 'note':
        this.#say('user', [noteBlock(record.text)]);
        break;
      case 'reply':
        this.#addReply(record);
        break;
      case 'result':
        this.#addResult(record.block);
        break;
      case 'spend':
        this.meter.add(record);
        break;
      case 'compaction':
        this.#lastCalls.clear();
        this.#replace(record.messages);
        break;
      case 'drop':
        // Signed thinking is bound to what came before it, so it goes with any other item.
        this.#replace(without(without(this.messages, record.item), 'thinking'));
    }
  }

  hasCall(id: string): boolean {
    return this.#callIds.has(id);
  }

  /** Results for the calls that have none. */
  missingResults(): ToolResultBlockParam[] {
    return [...this.#lastCalls].flatMap(([id, isAnswered]) => (isAnswered ? [] : [errorResult(id, INTERRUPTED)]));
  }

  #addReply({ content, model, tokens }: Extract<ConversationRecord, { type: 'reply' }>): void {
    this.#say('assistant', content);
    this.#lastCalls = new Map(content.flatMap((block) => (block.type === 'tool_use' ? [[block.id, false]] : [])));
    for (const id of this.#lastCalls.keys()) this.#callIds.add(id);
    this.lastModel = model;
    this.tokens = tokens || this.tokens;
  }

  /** Results are stored as they come, and sent in the order of their calls. */
  #addResult(block: ToolResultBlockParam): void {
    if (this.#lastCalls.get(block.tool_use_id) !== false) return;
    this.#lastCalls.set(block.tool_use_id, true);
    const order = [...this.#lastCalls.keys()];
    const placeOf = (each: ContentBlockParam): number =>
      order.indexOf(each.type === 'tool_result' ? each.tool_use_id : '');
    this.#append('user', [block]).sort((a, b) => placeOf(a) - placeOf(b));
  }

  #say(role: StoredMessage['role'], content: ContentBlockParam[]): void {
    for (const block of this.missingResults()) this.#addResult(block);
    this.#append(role, content);
  }

  #append(role: StoredMessage['role'], content: ContentBlockParam[]): ContentBlockParam[] {
    const earlier = this.messages.at(-1)?.role === role ? this.messages.pop()?.content : undefined;
    const message = { role, content: [...(earlier ?? []), ...content] };
    this.messages.push(message);
    this.tokens += estimateTokens(content);
    return message.content;
  }

  #replace(messages: readonly StoredMessage[]): void {
    this.messages = [...messages];
    this.tokens = estimateTokens(this.prefix) + estimateTokens(messages);
  }
}
