import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '@helve/core';
import { codeOf, LockHeldError, readJsonLines } from '@helve/system';
import { dataPath, workspaceKey } from '../../setup/locations.ts';
import { Failure } from '../errors.ts';
import type { ConversationSummary } from '../types.ts';
import { Context } from './context.ts';
import { Conversation } from './conversation.ts';
import { FileJournal } from './journal.ts';
import { type ConversationRecord, FORMAT, FORMAT_VERSION, type Header, isHeader, isRecord } from './records.ts';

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
    const summaries = idsIn(this.#folder).flatMap((id) => {
      const file = this.#fileOf(id);
      try {
        const { size, mtimeMs } = fs.statSync(file);
        // A kill or a full disk can leave a file with nothing in it.
        return size ? [{ id, title: String(headerOf(file).title ?? ''), updatedAt: mtimeMs }] : [];
      } catch (error) {
        this.#onProblem(messageOf(error));
        return [];
      }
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
      if (error instanceof LockHeldError) {
        throw new Failure(
          `Conversation ${id} is open in another Helve (process ${error.pid}). Close it, or add --fork-session.`,
        );
      }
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
    const [id, another] = idsIn(this.#folder).filter((each) => wanted && each.startsWith(wanted));
    if (!id) throw this.#notHere(wanted);
    if (another) throw new Failure(`More than one conversation starts with ${wanted}. Give more of the id.`);
    const file = this.#fileOf(id);
    const header = headerOf(file);
    if (header.version !== FORMAT_VERSION) {
      throw new Failure(
        `${file} is in ${FORMAT} version ${header.version}, and this Helve reads version ${FORMAT_VERSION}. Upgrade Helve to open it.`,
      );
    }
    return { id, file, header };
  }

  /** A conversation's paths and undo history belong to its folder, so it goes on nowhere else. */
  #notHere(wanted: string): Failure {
    const all = path.dirname(this.#folder);
    for (const name of wanted ? namesIn(all) : []) {
      const id = idsIn(path.join(all, name)).find((each) => each.startsWith(wanted));
      if (!id) continue;
      const { workspace } = headerOf(path.join(all, name, id + EXTENSION));
      return new Failure(`Conversation ${id} belongs to ${workspace}. Start Helve there, or name that folder with -C.`);
    }
    return new Failure(`There is no conversation ${wanted} in ${this.#workspace}. \`helve sessions\` lists them.`);
  }

  *#recordsOf(file: string): Generator<ConversationRecord> {
    for (const line of readJsonLines(file, { chunkSize: 2 ** 20 })) {
      if (isRecord(line)) yield line;
      else if (!isHeader(line)) this.#onProblem(`A torn or damaged line in ${file} was skipped.`);
    }
  }

  #fileOf(id: string): string {
    return path.join(this.#folder, id + EXTENSION);
  }
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch (error) {
    if (!fs.existsSync(folder) || codeOf(error) === 'ENOTDIR') return [];
    throw new Failure(`The conversations cannot be listed: ${messageOf(error)}.`);
  }
}

const idsIn = (folder: string): string[] =>
  namesIn(folder).flatMap((name) => (name.endsWith(EXTENSION) ? path.basename(name, EXTENSION) : []));

function headerOf(file: string): Header {
  try {
    const [line] = readJsonLines(file, { chunkSize: 4096 });
    if (isHeader(line)) return line;
    throw new Error('its first line is missing or damaged');
  } catch (error) {
    throw new Failure(`${file} cannot be read as a conversation: ${messageOf(error)}. Mend the file, or remove it.`);
  }
}
