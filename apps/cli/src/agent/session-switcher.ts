import type { Author, Restoration } from '@helve/checkpoint';
import type { Conversation } from './conversation/conversation.ts';
import type { ConversationStore } from './conversation/store.ts';
import { FILES_KEPT_NOTE, requestAt, switchAttempt } from './rewind.ts';
import { type AgentParts, Session } from './session.ts';
import type { RestoreOptions, RewindOptions } from './types.ts';

/** Holds the open session, and replaces it when the user clears, resumes or rewinds the conversation. */
export class SessionSwitcher {
  readonly #parts: AgentParts;
  readonly #store: ConversationStore;
  readonly #requireIdle: () => void;
  #current: Session;
  /** The author of the conversation that was open before this one. */
  #left: Author | undefined;

  /** `requireIdle` throws if the session must not be replaced now. */
  constructor(parts: AgentParts, store: ConversationStore, requireIdle: () => void) {
    this.#parts = parts;
    this.#store = store;
    this.#requireIdle = requireIdle;
    this.#current = new Session(store.create({ id: parts.config.conversationId }), parts);
    parts.config.hooks?.switchTo(this.#current.conversation, 'startup');
  }

  get current(): Session {
    return this.#current;
  }

  clear(): void {
    this.#switchTo('clear', () => this.#store.create());
  }

  resume(wanted: string, { fork = false, forkId }: { fork?: boolean; forkId?: string } = {}): void {
    const id = this.#store.resolveId(wanted);
    if (fork) this.#switchTo('fork', () => this.#store.fork(id, forkId));
    else if (id !== this.#current.conversation.id) this.#switchTo('resume', () => this.#store.open(id));
  }

  async rewind(index: number, { restore, ...options }: RewindOptions): Promise<Restoration> {
    this.#requireIdle();
    const { runtime, checkpoints } = this.#parts.toolset;
    const { conversation } = this.#current;
    const { at } = requestAt(conversation, index);
    const point = { beforeRequest: index, changesBefore: restore === 'both' ? at : undefined };
    // The conversation is read first, so that no file changes if it cannot be.
    const fork = restore === 'files' || options.dryRun ? undefined : this.#store.prepareFork(conversation.id, point);
    const result =
      restore === 'conversation'
        ? { ok: true, message: '', paths: [] }
        : await checkpoints.rewind({ ...options, author: conversation.author, startedAt: at });
    if (!result.ok || options.dryRun) return result;
    if (fork) this.#switchTo('fork', fork);
    else runtime.forgetFilesRead();
    if (restore === 'conversation') {
      // A conversation is stored from its first prompt, so an empty one cannot be resumed and need not store the note.
      if (index === 0) this.#current.notes.add(FILES_KEPT_NOTE);
      else this.#current.conversation.add({ type: 'note', text: FILES_KEPT_NOTE });
    }
    return result;
  }

  restoreAttempt(options: RestoreOptions = {}): Promise<Restoration[]> {
    const attempts = { left: this.#left, resumed: this.#current.conversation.author };
    return switchAttempt(this.#parts.toolset.checkpoints, attempts, options);
  }

  #switchTo(source: 'clear' | 'resume' | 'fork', open: () => Conversation): void {
    this.#requireIdle();
    const { config, toolset, models } = this.#parts;
    const conversation = open();
    config.hooks?.switchTo(conversation, source);
    this.#current.conversation.close();
    this.#left = this.#current.conversation.author;
    this.#current = new Session(conversation, this.#parts);
    toolset.runtime.forgetFilesRead();
    models.inherit(conversation.context);
  }
}
