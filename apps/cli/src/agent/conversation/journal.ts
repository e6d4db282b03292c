import path from 'node:path';
import { firstChars, messageOf } from '@helve/core';
import { acquireLock, JsonLinesWriter } from '@helve/system';
import { requestText } from './blocks.ts';
import type { Journal } from './conversation.ts';
import type { ConversationRecord, Header } from './records.ts';

const TITLE_LENGTH = 100;

/** One conversation's file. */
export class FileJournal implements Journal {
  readonly file: string;
  readonly #lines: JsonLinesWriter;
  readonly #onProblem: (text: string) => void;
  /** The header of a new file, until its first prompt gives it a title. */
  #header: Header | undefined;
  #release: (() => void) | undefined;
  #isClosed = false;

  constructor(file: string, onProblem: (text: string) => void, header?: Header) {
    this.file = file;
    this.#lines = new JsonLinesWriter(file);
    this.#onProblem = onProblem;
    this.#header = header;
  }

  append(record: ConversationRecord): void {
    if (this.#header) this.#lines.add({ ...this.#header, title: this.#header.title || titleOf(record) });
    this.#header = undefined;
    this.#lines.add(record);
    if (!this.#isClosed) this.#store();
  }

  /** Throws if another process has the file. */
  lock(): void {
    this.#release ??= acquireLock(path.join(path.dirname(this.file), 'claims'), path.basename(this.file, '.jsonl'));
  }

  close(): void {
    if (!this.#isClosed && this.#lines.hasUnwritten) this.#store();
    this.#isClosed = true;
    this.#lines.close();
    this.#release?.();
    this.#release = undefined;
  }

  #store(): void {
    try {
      this.lock();
      this.#lines.flush();
    } catch (error) {
      const cause = messageOf(error).replace(/, \w+ '.*$/, '');
      this.#onProblem(
        `The conversation cannot be stored in ${path.dirname(this.file)} (${cause}). Helve keeps working, and stores the conversation once the problem is fixed. Set XDG_DATA_HOME to use another folder.`,
      );
    }
  }
}

function titleOf(record: ConversationRecord): string {
  const request = record.type === 'prompt' ? requestText(record.content) : '';
  return firstChars(request.trimStart(), TITLE_LENGTH).replace(/\s+/g, ' ').trim();
}
