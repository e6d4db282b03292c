import type { Block, Message, Prefix, ToolResultBlock } from '@helve/model';
import { UsageMeter } from '@helve/model';
import { errorResult, estimateTokens, noteBlock, requestText, withoutItem } from './blocks.ts';
import type { Announced, ConversationRecord, GivenFiles, Recipient } from './records.ts';

const INTERRUPTED =
  'This call was interrupted: Helve stopped before it had a result. It may have run in whole or in part, so check before repeating it.';

/** Something that the user asked. Its index identifies it, because release 0.1.0 stored no id. */
export interface PastRequest {
  index: number;
  text: string;
  at: number;
}

/**
 * What the model is sent, computed from the records so far. A live conversation and a resumed one apply the same
 * records. Every call gets a result, even if its record is missing.
 */
export class ModelContext {
  prefix: Prefix | undefined;
  messages: Message[] = [];
  /** The size of a request made now. */
  tokens = 0;
  lastModel: string | undefined;
  lastRecipient: Recipient | undefined;
  /** Every request so far, including those that a compaction replaced. */
  readonly requests: PastRequest[] = [];
  /** Where the model last knew the project to be. It is undefined in a new conversation. */
  workspace: string | undefined;
  /** `planMode` is undefined if the model may no longer know it. */
  announced: Announced = { planMode: false };
  /** The instruction files that are in the prefix or in the messages. */
  instructionFiles: GivenFiles = {};
  readonly meter = new UsageMeter();
  /** Each subagent's part of `meter`, by its id. */
  readonly subagents = new Map<string, { description: string; meter: UsageMeter }>();
  readonly #callIds = new Set<string>();
  /** The last reply's calls, in order, and whether each has its result. */
  #lastCalls = new Map<string, boolean>();

  apply(record: ConversationRecord): void {
    switch (record.type) {
      case 'prefix':
        this.prefix = { system: record.system, tools: record.tools };
        this.instructionFiles = { ...(record.instructionFiles ?? this.instructionFiles) };
        this.#replace(withoutItem(this.messages, 'thinking'));
        break;
      case 'prompt':
        this.requests.push({ index: this.requests.length, text: requestText(record.content), at: record.at });
        this.lastRecipient = record.recipient;
        this.workspace = record.announced?.workspace ?? this.workspace;
        Object.assign(this.announced, record.announced);
        this.#addMessage('user', record.content);
        break;
      case 'steering':
        this.#addMessage('user', record.content);
        break;
      case 'note':
        Object.assign(this.instructionFiles, record.instructionFiles);
        Object.assign(this.announced, record.announced);
        this.#addMessage('user', [noteBlock(record.text)]);
        break;
      case 'reply':
        this.#addReply(record);
        break;
      case 'result':
        this.#addResult(record.block);
        break;
      case 'spend':
        this.#addSpend(record);
        break;
      case 'compaction':
        this.#lastCalls.clear();
        // The summary may or may not mention plan mode, so it is announced again.
        this.announced = { mode: this.announced.mode, ...(this.announced.planMode === false && { planMode: false }) };
        this.#replace(record.messages);
        break;
      case 'drop':
        // Signed thinking is bound to what came before it, so it is dropped along with any other item.
        this.#replace(withoutItem(withoutItem(this.messages, record.item), 'thinking'));
    }
  }

  hasCall(id: string): boolean {
    return this.#callIds.has(id);
  }

  /** Results for the calls that have none. */
  missingResults(): ToolResultBlock[] {
    return [...this.#lastCalls].flatMap(([id, isAnswered]) => (isAnswered ? [] : [errorResult(id, INTERRUPTED)]));
  }

  #addSpend({ subagent, ...spend }: Extract<ConversationRecord, { type: 'spend' }>): void {
    this.meter.add(spend);
    if (!subagent) return;
    const entry = this.subagents.get(subagent.id) ?? { description: subagent.description, meter: new UsageMeter() };
    entry.meter.add(spend);
    this.subagents.set(subagent.id, entry);
  }

  #addReply({ content, model, tokens }: Extract<ConversationRecord, { type: 'reply' }>): void {
    this.#addMessage('assistant', content);
    this.#lastCalls = new Map(content.flatMap((block) => (block.type === 'tool_use' ? [[block.id, false]] : [])));
    for (const id of this.#lastCalls.keys()) this.#callIds.add(id);
    this.lastModel = model;
    this.tokens = tokens || this.tokens;
  }

  /** Results are stored as they come, and sent in the order of their calls. */
  #addResult(block: ToolResultBlock): void {
    if (this.#lastCalls.get(block.tool_use_id) !== false) return;
    this.#lastCalls.set(block.tool_use_id, true);
    const order = [...this.#lastCalls.keys()];
    const positionOf = (each: Block): number => order.indexOf(each.type === 'tool_result' ? each.tool_use_id : '');
    this.#append('user', [block]).sort((a, b) => positionOf(a) - positionOf(b));
  }

  #addMessage(role: Message['role'], content: Block[]): void {
    for (const block of this.missingResults()) this.#addResult(block);
    this.#append(role, content);
  }

  #append(role: Message['role'], content: Block[]): Block[] {
    const earlier = this.messages.at(-1)?.role === role ? this.messages.pop()?.content : undefined;
    const message = { role, content: [...(earlier ?? []), ...content] };
    this.messages.push(message);
    this.tokens += estimateTokens(content);
    return message.content;
  }

  #replace(messages: readonly Message[]): void {
    this.messages = [...messages];
    this.tokens = estimateTokens(this.prefix) + estimateTokens(messages);
  }
}
