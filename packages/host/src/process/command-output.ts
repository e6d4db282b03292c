import { firstChars, lastChars, OUTPUT_LIMIT, truncateMiddle } from '@helve/core';
import { plainText } from './plain-text.ts';
import type { Spill, Spills } from './spill.ts';

/** How many bytes are kept of each end. Colours and redrawing can make the text far shorter than its bytes. */
const END_BYTES = 128 << 10;
/** Leaves room for the exit code and the notices. */
const TEXT_LIMIT = OUTPUT_LIMIT - 2000;
const LIVE_BYTES = 4096;
const LIVE_LINES = 12;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it looks for an escape
const UNFINISHED = /(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2}|\x1b(?:\[[0-?]*)?)$/;

/** A command's output in constant memory: its two ends, and a file for the whole. The middle is never decoded. */
export class CommandOutput {
  /** How many bytes were written. */
  size = 0;
  readonly #spills: Spills;
  #spill?: Spill;
  #heldBack = 0;
  /** The head, and after it a ring that holds the tail. It grows as needed. */
  #bytes = Buffer.alloc(0);

  constructor(spills: Spills) {
    this.#spills = spills;
  }

  readonly write = (chunk: Buffer): void => {
    const needed = this.size + chunk.length;
    if (needed > 2 * END_BYTES) this.#startSpill().write(chunk);
    if (needed > this.#bytes.length && this.#bytes.length < 2 * END_BYTES) {
      this.#bytes = Buffer.concat([this.#bytes], Math.min(2 * needed, 2 * END_BYTES));
    }
    for (let done = 0; done < chunk.length; ) {
      const copied = chunk.copy(this.#bytes, this.#position(), done);
      done += copied;
      this.size += copied;
    }
  };

  /** The head followed by the tail. */
  kept(): Buffer {
    if (this.size <= 2 * END_BYTES) return this.#bytes.subarray(0, this.size);
    const [bytes, seam] = [this.#bytes, this.#position()];
    return Buffer.concat([bytes.subarray(0, END_BYTES), bytes.subarray(seam), bytes.subarray(END_BYTES, seam)]);
  }

  /** Holds back a character or an escape whose end has yet to be written, and gives its bytes. */
  takeUnfinished(): Buffer {
    const end = this.#last(32);
    this.#heldBack = UNFINISHED.exec(end.toString('latin1'))?.[0].length ?? 0;
    return end.subarray(end.length - this.#heldBack);
  }

  /** The last lines, for a live view. */
  get live(): string {
    return decodeTail(this.#last(LIVE_BYTES), this.size > LIVE_BYTES)
      .trimEnd()
      .split('\n')
      .slice(-LIVE_LINES)
      .join('\n');
  }

  /** The text for a reader. Nothing may be written after this. */
  finish(): { output: string; notices: string[] } {
    const output = this.size > 2 * END_BYTES ? this.#ends() : this.#whole();
    this.#spill?.close();
    return { output, notices: this.#spill ? [this.#spill.notice] : [] };
  }

  #whole(): string {
    const text = plainText(this.#bytes.toString('utf8', 0, this.size - this.#heldBack));
    if (text.length > TEXT_LIMIT) this.#startSpill();
    return truncateMiddle(text, 'See the note below.', TEXT_LIMIT);
  }

  #ends(): string {
    const head = plainText(new TextDecoder().decode(this.#bytes.subarray(0, END_BYTES), { stream: true }));
    const tail = decodeTail(this.kept().subarray(END_BYTES, 2 * END_BYTES - this.#heldBack), true);
    const [first, last] = [firstChars(head, TEXT_LIMIT / 2), lastChars(tail, TEXT_LIMIT / 2)];
    const gap = `[The middle of ${this.size} bytes is left out. See the note below.]`;
    return `${first.replace(/\n[^\n]{0,200}$/, '')}\n${gap}\n${last.replace(/^[^\n]{0,200}\n(?=.)/, '')}`;
  }

  #last(count: number): Buffer {
    const end = this.#position();
    const isUnbroken = this.size < 2 * END_BYTES || end - count >= END_BYTES;
    return isUnbroken ? this.#bytes.subarray(Math.max(0, end - count), end) : this.kept().subarray(-count);
  }

  #position(): number {
    return this.size < END_BYTES ? this.size : END_BYTES + (this.size % END_BYTES);
  }

  #startSpill(): Spill {
    if (!this.#spill) {
      this.#spill = this.#spills.create();
      this.#spill.write(this.#bytes.subarray(0, this.size));
    }
    return this.#spill;
  }
}

/** If the bytes were cut from a longer output, they may start in the middle of a character. */
function decodeTail(bytes: Buffer, isCut: boolean): string {
  const text = bytes.toString();
  return plainText(isCut ? text.replace(/^\ufffd{1,3}/, '') : text);
}
