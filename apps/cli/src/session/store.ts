import fs from 'node:fs';
import path from 'node:path';
import type { ConversationSummary } from '../agent/types.ts';
import { Failure } from '../errors.ts';
import { dataPath, workspaceKey } from '../locations.ts';
import { Context } from './context.ts';
import { Conversation } from './conversation.ts';
import { FileJournal } from './journal.ts';
import { readJsonLines } from './lines.ts';
import { type ConversationRecord, FORMAT, FORMAT_VERSION, type Header } from './records.ts';

const EXTENSION = '.jsonl';

/** One workspace's stored conversations. */
export class ConversationStore {
  readonly #workspace: string;
  readonly #folder: string;
  readonly #onProblem: (text: string) => void;

  constructor(workspace: string, onProblem: (text: string) => void) {
    this.#workspace = workspace;
    this.#folder = dataPath('conversations', workspaceKey(workspace));
    this.#onProblem = onProblem;
  }

  /** Nothing is written until it has a record. */
  create(origin?: Header): Conversation {
    const id = crypto.randomUUID();
    const header: Header = {
      format: FORMAT,
      version: FORMAT_VERSION,
      id,
      workspace: this.#workspace,
      createdAt: Date.now(),
      title: origin?.title ?? '',
      forkedFrom: origin?.id,
    };
    return new Conversation(id, new FileJournal(this.#fileOf(id), this.#onProblem, header));
  }

  /** The newest first. */
  list(): ConversationSummary[] {
    const summaries = this.#ids().flatMap((id) => {
      const header = headerOf(this.#fileOf(id));
      return header
        ? [{ id, title: String(header.title ?? ''), updatedAt: fs.statSync(this.#fileOf(id)).mtimeMs }]
        : [];
    });
    return summaries.sort((a, b) => b.updatedAt - a.updatedAt);
  }

  /** Takes an id or the start of one. */
  open(wanted: string): Conversation {
    const { id, file } = this.#find(wanted);
    const journal = new FileJournal(file, this.#onProblem);
    try {
      journal.hold();
    } catch (error) {
      // A folder that cannot be written is reported at the first record, and the conversation can still be read.
      if (error instanceof Failure) throw error;
    }
    const context = new Context();
    for (const record of this.#recordsOf(file)) context.apply(record);
    const conversation = new Conversation(id, journal, context);
    conversation.settleCalls();
    return conversation;
  }

  /** A copy under a new id. The original may be open elsewhere, and is not changed. */
  fork(wanted: string): Conversation {
    const { file, header } = this.#find(wanted);
    const conversation = this.create(header);
    for (const record of this.#recordsOf(file)) conversation.add(record);
    conversation.settleCalls();
    return conversation;
  }

  #find(wanted: string): { id: string; file: string; header: Header } {
    const [id, another] = this.#ids().filter((each) => wanted && each.startsWith(wanted));
    if (!id)
      throw new Failure(`There is no conversation ${wanted} in ${this.#workspace}. \`helve sessions\` lists them.`);
    if (another) throw new Failure(`More than one conversation starts with ${wanted}. Give more of the id.`);
    const file = this.#fileOf(id);
    const header = headerOf(file);
    if (!header) throw new Failure(`${file} is not a Helve conversation: its first line is missing or damaged.`);
    if (header.version !== FORMAT_VERSION) {
      throw new Failure(
        `${file} is in ${FORMAT} version ${header.version}, and this Helve reads version ${FORMAT_VERSION}. Upgrade Helve to open it.`,
      );
    }
    return { id, file, header };
  }

  *#recordsOf(file: string): Generator<ConversationRecord> {
    for (const line of readJsonLines(file)) {
      if (typeof line !== 'object' || line === null) this.#onProblem(`A torn line in ${file} was skipped.`);
      else if (!('format' in line)) yield line as ConversationRecord;
    }
  }

  #ids(): string[] {
    const names = fs.existsSync(this.#folder) ? fs.readdirSync(this.#folder) : [];
    return names.filter((name) => name.endsWith(EXTENSION)).map((name) => path.basename(name, EXTENSION));
  }

  #fileOf(id: string): string {
    return path.join(this.#folder, id + EXTENSION);
  }
}

function headerOf(file: string): Header | undefined {
  const [line] = readJsonLines(file, 4096);
  return typeof line === 'object' && line !== null && 'format' in line && line.format === FORMAT
    ? (line as Header)
    : undefined;
}
