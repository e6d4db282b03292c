/** What the user should know, each said once. A notice waits until someone listens. */
export class Notices {
  readonly #said = new Set<string>();
  #listener: ((text: string) => void) | undefined;

  readonly add = (text: string): void => {
    if (this.#said.has(text)) return;
    this.#said.add(text);
    this.#listener?.(text);
  };

  listen(listener: (text: string) => void): void {
    this.#listener = listener;
    for (const text of this.#said) listener(text);
  }
}
