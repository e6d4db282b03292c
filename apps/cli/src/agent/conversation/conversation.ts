import type { Author } from '@helve/checkpoint';
import { ModelContext } from './model-context.ts';
import type { ConversationRecord, Header } from './records.ts';

/** Where a conversation's records go. It never throws: a failure to store does not stop the work. */
export interface Journal {
  readonly file?: string;
  append(record: ConversationRecord): void;
  close(): void;
}

/** A context that only changes by records, each of which is stored before it is applied. */
export class Conversation {
  readonly id: string;
  /** Whose changes are this conversation's. */
  readonly author: Author;
  readonly context: ModelContext;
  readonly #journal: Journal;

  constructor(
    { id, ancestors }: Pick<Header, 'id' | 'ancestors'>,
    journal: Journal,
    context: ModelContext = new ModelContext(),
  ) {
    this.id = id;
    this.author = { conversation: id, ancestors };
    this.context = context;
    this.#journal = journal;
  }

  get file(): string | undefined {
    return this.#journal.file;
  }

  add(record: ConversationRecord): void {
    this.#journal.append(record);
    this.context.apply(record);
  }

  /** Marks the calls that have no result as interrupted. */
  closeOpenCalls(): void {
    for (const block of this.context.missingResults()) this.add({ type: 'result', block });
  }

  close(): void {
    this.#journal.close();
  }
}
