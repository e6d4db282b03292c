/** Messages for the user. Each is delivered once, as soon as there is a listener. */
export class Notices {
  readonly #texts = new Set<string>();
  #listener: ((text: string) => void) | undefined;

  readonly add = (text: string): void => {
    if (this.#texts.has(text)) return;
    this.#texts.add(text);
    this.#listener?.(text);
  };

  /** For an event that the user must see each time that it happens. */
  repeat(text: string): void {
    this.#texts.delete(text);
    this.add(text);
  }

  listen(listener: (text: string) => void): void {
    this.#listener = listener;
    for (const text of this.#texts) listener(text);
  }
}
