import type { Document } from './document.ts';

/** One position in a document's text, raw text and bytes. It only moves forward, so all edits take one pass. */
export class Cursor {
  readonly #document: Document;
  #text = 0;
  #raw = 0;
  #byte: number;
  #nextCrlf: number;
  #separator = -1;

  constructor(document: Document) {
    this.#document = document;
    this.#byte = document.bomSize;
    this.#nextCrlf = document.raw.length === document.text.length ? -1 : document.raw.indexOf('\r\n');
  }

  /** Takes an offset in the text, and gives the offset in the bytes. */
  moveTo(offset: number): number {
    const { raw, bytes, codec } = this.#document;
    let target = this.#raw + offset - this.#text;
    for (; this.#nextCrlf >= 0 && this.#nextCrlf < target; target++) {
      this.#nextCrlf = raw.indexOf('\r\n', this.#nextCrlf + 2);
    }
    this.#byte += codec.measure(raw.slice(this.#raw, target), bytes, this.#byte);
    this.#raw = target;
    this.#text = offset;
    return this.#byte;
  }

  /** What ends the current line, or the one before it if this one has no end. */
  lineEnd(): string {
    const { raw, separator } = this.#document;
    if (separator === '\r') return separator;
    if (this.#separator < this.#raw) this.#separator = (raw.indexOf('\n', this.#raw) + 1 || Infinity) - 1;
    const at = this.#separator === Infinity ? raw.lastIndexOf('\n') : this.#separator;
    return raw[at - 1] === '\r' ? '\r\n' : '\n';
  }
}
