import fs from 'node:fs';
import path from 'node:path';
import type { Author } from '@helve/checkpoint';
import { messageOf } from '@helve/core';
import { codeOf, LockHeldError, readJsonLines } from '@helve/system';
import { UserError } from '../errors.ts';
import { workspaceId } from '../workspace-id.ts';
import { workspaceKey } from '../workspace-key.ts';
import { Conversation } from './conversation.ts';
import { FileJournal } from './journal.ts';
import { migrateRecord } from './migrate.ts';
import { ModelContext } from './model-context.ts';
import { type ConversationRecord, FORMAT, FORMAT_VERSION, type Header, isHeader, isRecord } from './records.ts';

const EXTENSION = '.jsonl';

export interface ConversationSummary {
  id: string;
  updatedAt: number;
  /** The start of its first request. */
  title: string;
}

interface ForkPoint {
  /** The index of the first request that is left out. The default is to copy them all. */
  beforeRequest?: number;
  /** The fork is the author of the changes that the original made before this time. The default is now. */
  changesBefore?: number;
}

/** One workspace's stored conversations. */
export class ConversationStore {
  readonly #workspace: string;
  readonly #folder: string;
  readonly #onProblem: (text: string) => void;

  constructor(workspace: string, dataFolder: string, onProblem: (text: string) => void) {
    this.#workspace = workspace;
    this.#folder = path.join(dataFolder, 'conversations', workspaceKey(workspaceId(workspace, dataFolder)));
    this.#onProblem = onProblem;
  }

  /** Nothing is written until it has a record. */
  create({
    id = crypto.randomUUID(),
    ...origin
  }: Partial<Pick<Header, 'id' | 'title' | 'forkedFrom' | 'ancestors'>> = {}): Conversation {
    if (fs.existsSync(this.#fileOf(id))) {
      throw new UserError(`There is already a conversation ${id}. Continue it with --resume, or choose another id.`);
    }
    return this.#createAt(this.#fileOf(id), { id, ...origin });
  }

  /** It is stored in a subfolder, so it is never listed or resumed. */
  createForSubagent(title: string, parent: Header['parent']): Conversation {
    const id = crypto.randomUUID();
    return this.#createAt(path.join(this.#folder, 'subagents', id + EXTENSION), { id, title, parent });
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

  /** Takes an id or the start of one, and returns the complete id. */
  resolveId(wanted: string): string {
    return this.#find(wanted).id;
  }

  authorOf(wanted: string): Author {
    const { id, header } = this.#find(wanted);
    return { conversation: id, ancestors: header.ancestors };
  }

  open(wanted: string): Conversation {
    const { id, file, header } = this.#find(wanted);
    const journal = new FileJournal(file, this.#onProblem);
    try {
      journal.lock();
    } catch (error) {
      // A folder that cannot be written is reported at the first record, and the conversation can still be read.
      if (error instanceof LockHeldError) {
        throw new UserError(
          `Conversation ${id} is open in another Helve (process ${error.pid}). Close it, or add --fork-session.`,
        );
      }
    }
    const context = new ModelContext();
    context.workspace = header.workspace;
    for (const record of this.#recordsOf(file)) context.apply(record);
    const conversation = new Conversation({ ...header, id }, journal, context);
    conversation.closeOpenCalls();
    return conversation;
  }

  /**
   * Reads a conversation, and returns a function that makes a copy of it under a new id. The original may be open
   * elsewhere, and is not changed.
   */
  prepareFork(
    wanted: string,
    { beforeRequest, changesBefore = Date.now() }: ForkPoint = {},
  ): (forkId?: string) => Conversation {
    const { id, file, header } = this.#find(wanted);
    const records = [...this.#recordsOf(file)];
    if (beforeRequest !== undefined) {
      const prompt = records.filter(({ type }) => type === 'prompt')[beforeRequest];
      if (!prompt) throw new UserError(`That request is missing from ${file}, so only the files can be rewound.`);
      records.length = records.indexOf(prompt);
    }
    const ancestors = [...(header.ancestors ?? []), { conversation: id, before: changesBefore }].map(
      ({ conversation, before }) => ({ conversation, before: Math.min(before, changesBefore) }),
    );
    return (forkId) => {
      const conversation = this.create({
        id: forkId,
        title: records.length > 0 ? header.title : '',
        forkedFrom: id,
        ancestors,
      });
      conversation.context.workspace = header.workspace;
      for (const record of records) conversation.add(record);
      conversation.closeOpenCalls();
      return conversation;
    };
  }

  fork(wanted: string, forkId?: string): Conversation {
    return this.prepareFork(wanted)(forkId);
  }

  #createAt(file: string, { id, ...fields }: Pick<Header, 'id'> & Partial<Header>): Conversation {
    const header: Header = {
      format: FORMAT,
      version: FORMAT_VERSION,
      id,
      workspace: this.#workspace,
      createdAt: Date.now(),
      title: '',
      ...fields,
    };
    return new Conversation(header, new FileJournal(file, this.#onProblem, header));
  }

  #find(wanted: string): { id: string; file: string; header: Header } {
    const [id, another] = idsIn(this.#folder).filter((each) => wanted && each.startsWith(wanted));
    if (!id) throw this.#notFoundError(wanted);
    if (another) throw new UserError(`More than one conversation starts with ${wanted}. Give more of the id.`);
    const file = this.#fileOf(id);
    const header = headerOf(file);
    if (header.version !== FORMAT_VERSION) {
      throw new UserError(
        `${file} is in ${FORMAT} version ${header.version}, and this Helve reads version ${FORMAT_VERSION}. Upgrade Helve to open it.`,
      );
    }
    return { id, file, header };
  }

  /** A conversation's paths and undo history belong to its folder, so it cannot be resumed in another. */
  #notFoundError(wanted: string): UserError {
    const all = path.dirname(this.#folder);
    for (const name of wanted ? listFolder(all) : []) {
      const id = idsIn(path.join(all, name)).find((each) => each.startsWith(wanted));
      if (!id) continue;
      const { workspace } = headerOf(path.join(all, name, id + EXTENSION));
      const owner = workspace === this.#workspace ? `another folder, which used to be at ${workspace}` : workspace;
      return new UserError(`Conversation ${id} belongs to ${owner}. Start Helve there, or name that folder with -C.`);
    }
    return new UserError(`There is no conversation ${wanted} in ${this.#workspace}. \`helve sessions\` lists them.`);
  }

  *#recordsOf(file: string): Generator<ConversationRecord> {
    for (const line of readJsonLines(file, { chunkSize: 2 ** 20 })) {
      if (isRecord(line)) yield migrateRecord(line);
      else if (!isHeader(line)) this.#onProblem(`A torn or damaged line in ${file} was skipped.`);
    }
  }

  #fileOf(id: string): string {
    return path.join(this.#folder, id + EXTENSION);
  }
}

function listFolder(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch (error) {
    if (!fs.existsSync(folder) || codeOf(error) === 'ENOTDIR') return [];
    throw new UserError(`The conversations cannot be listed: ${messageOf(error)}.`);
  }
}

const idsIn = (folder: string): string[] =>
  listFolder(folder).flatMap((name) => (name.endsWith(EXTENSION) ? path.basename(name, EXTENSION) : []));

function headerOf(file: string): Header {
  try {
    const [line] = readJsonLines(file, { chunkSize: 4096 });
    if (isHeader(line)) return line;
    throw new Error('its first line is missing or damaged');
  } catch (error) {
    throw new UserError(`${file} cannot be read as a conversation: ${messageOf(error)}. Fix the file, or remove it.`);
  }
}
