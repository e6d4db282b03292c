import type { DecodedFile } from './decoded-file.ts';

/** Maps offsets in a file's text to offsets in its bytes. It only moves forward, so all edits need one pass. */
export class OffsetMapper {
  readonly #decoded: DecodedFile;
  #text = 0;
  #raw = 0;
  #byte: number;
  #nextCrlf: number;
  #separator = -1;

  constructor(decoded: DecodedFile) {
    this.#decoded = decoded;
    this.#byte = decoded.bomSize;
    this.#nextCrlf = decoded.raw.length === decoded.text.length ? -1 : decoded.raw.indexOf('\r\n');
  }

  /** Moves to an offset in the text, and returns the corresponding byte offset. */
  moveTo(offset: number): number {
    const { raw, bytes, codec } = this.#decoded;
    let target = this.#raw + offset - this.#text;
    for (; this.#nextCrlf >= 0 && this.#nextCrlf < target; target++) {
      this.#nextCrlf = raw.indexOf('\r\n', this.#nextCrlf + 2);
    }
    this.#byte += codec.measure(raw.slice(this.#raw, target), bytes, this.#byte);
    this.#raw = target;
    this.#text = offset;
    return this.#byte;
  }

  /** The ending of the current line, or of the previous line if the current one has none. */
  lineEnding(): string {
    const { raw, separator } = this.#decoded;
    if (separator === '\r') return separator;
    if (this.#separator < this.#raw) this.#separator = (raw.indexOf('\n', this.#raw) + 1 || Infinity) - 1;
    const at = this.#separator === Infinity ? raw.lastIndexOf('\n') : this.#separator;
    return raw[at - 1] === '\r' ? '\r\n' : '\n';
  }
}
