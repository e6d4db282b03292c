import type { Attachments } from '../../../agent/types.ts';

/** Remembers what goes with each message, so that the queue and the history can hold plain text. */
export class MessageAttachments {
  readonly #images: { name: string; bytes: Uint8Array }[] = [];
  readonly #typedByMessage = new Map<string, string>();

  /** Returns the label that stands for the image in a message. */
  addImage(bytes: Uint8Array): string {
    const name = `[Image ${this.#images.length + 1}]`;
    this.#images.push({ name, bytes });
    return name;
  }

  setTyped(message: string, typed: string): void {
    if (typed) this.#typedByMessage.set(message, typed);
    else this.#typedByMessage.delete(message);
  }

  of(message: string): Attachments {
    const images = this.#images.filter(({ name }) => message.includes(name));
    return { typed: this.#typedByMessage.get(message), images };
  }
}
