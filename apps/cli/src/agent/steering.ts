import { messageOf } from '@helve/core';
import type { Block } from '@helve/model';
import type { Runtime } from '@helve/runtime';
import { attach } from './attachments/attach.ts';
import { noteBlock, textBlock } from './conversation/blocks.ts';
import type { AgentEvent } from './events.ts';
import type { Skills } from './skills/skills.ts';
import type { TurnContext } from './turn-context.ts';
import type { Attachments } from './types.ts';

const INTRODUCTION = 'The user sent the next message while you were working. Take it into account before you go on.';

/** The messages that the user sends during one turn. Each stays here until it is stored or refused. */
export class Steering {
  readonly #waiting: { text: string; attachments: Attachments }[] = [];

  get undelivered(): string[] {
    return this.#waiting.map(({ text }) => text);
  }

  add(text: string, attachments: Attachments = {}): void {
    this.#waiting.push({ text, attachments });
  }

  /** Removes the last waiting message with this text. False if there is none. */
  withdraw(text: string): boolean {
    const index = this.undelivered.lastIndexOf(text);
    if (index >= 0) this.#waiting.splice(index, 1);
    return index >= 0;
  }

  /** Adds the waiting messages to the conversation. Each gets a prompt's hooks, expansion and attachments. */
  async *deliver(turn: TurnContext, skills: Skills, runtime: Runtime): AsyncGenerator<AgentEvent> {
    for (let message = this.#waiting[0]; message; message = this.#waiting[0]) {
      const { text, attachments } = message;
      let content: Block[] = [];
      let filesRead = new Set<string>();
      let refusal: string | undefined;
      try {
        const notes = (await turn.hooks?.beforePrompt(turn, text)) ?? [];
        const request = yield* skills.expandPrompt(text);
        const attached = yield* attach(turn, runtime, skills.textWithMentions(text), attachments);
        content = [...notes.map(noteBlock), ...attached.blocks, noteBlock(INTRODUCTION), textBlock(request)];
        filesRead = attached.filesRead;
      } catch (error) {
        refusal = messageOf(error);
      }
      turn.signal.throwIfAborted();
      // It may have been withdrawn while a hook ran.
      if (this.#waiting[0] !== message) continue;
      this.#waiting.shift();
      if (refusal === undefined) turn.conversation.add({ type: 'steering', content });
      turn.instructions.announceFor(filesRead, turn.conversation);
      yield { type: 'steering', text, ...(refusal !== undefined && { refusal }) };
    }
  }
}
