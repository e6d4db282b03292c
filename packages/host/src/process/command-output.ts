import { firstChars, lastChars, OUTPUT_LIMIT, truncateMiddle } from '@helve/core';
import { FAILURE_LINES_LENGTH, FailureLines } from './failure-lines.ts';
import type { OutputFile, OutputFiles } from './output-files.ts';
import { plainText } from './plain-text.ts';

/** The number of bytes kept from each end. Colours and redrawn lines can make the text far shorter than its bytes. */
const END_BYTES = 128 << 10;
/** Leaves room for the exit code and the notices. */
const TEXT_LIMIT = OUTPUT_LIMIT - 2000;
/** How much of the start and the end of a longer output is kept. */
const KEPT_LENGTH = TEXT_LIMIT - FAILURE_LINES_LENGTH;
const LIVE_BYTES = 4096;
const LIVE_LINES = 12;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it looks for an escape
const UNFINISHED = /(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2}|\x1b(?:\[[0-?]*)?)$/;

/** Collects a command's output in constant memory. It keeps the start and the end, and saves long output to a file. */
export class CommandOutput {
  /** How many bytes were written. */
  size = 0;
  readonly #files: OutputFiles;
  #file?: OutputFile;
  #failures?: FailureLines;
  #heldBack = 0;
  /** The start of the output, followed by a ring buffer that holds the end. It grows as needed. */
  #bytes = Buffer.alloc(0);

  constructor(files: OutputFiles) {
    this.#files = files;
  }

  readonly write = (chunk: Buffer): void => {
    const needed = this.size + chunk.length;
    if (needed > 2 * END_BYTES) {
      this.#openFile().write(chunk);
      this.#failures?.add(chunk);
    }
    if (needed > this.#bytes.length && this.#bytes.length < 2 * END_BYTES) {
      this.#bytes = Buffer.concat([this.#bytes], Math.min(2 * needed, 2 * END_BYTES));
    }
    for (let done = 0; done < chunk.length; ) {
      const copied = chunk.copy(this.#bytes, this.#position(), done);
      done += copied;
      this.size += copied;
    }
  };

  /** Returns the start of the output followed by its end. */
  retained(): Buffer {
    if (this.size <= 2 * END_BYTES) return this.#bytes.subarray(0, this.size);
    const [bytes, wrapAt] = [this.#bytes, this.#position()];
    return Buffer.concat([bytes.subarray(0, END_BYTES), bytes.subarray(wrapAt), bytes.subarray(END_BYTES, wrapAt)]);
  }

  /** Excludes an incomplete character or escape sequence at the end from `finish`, and returns its bytes. */
  takeUnfinished(): Buffer {
    const end = this.#last(32);
    this.#heldBack = UNFINISHED.exec(end.toString('latin1'))?.[0].length ?? 0;
    return end.subarray(end.length - this.#heldBack);
  }

  /** The last lines, for a live view. */
  get lastLines(): string {
    return decodeTail(this.#last(LIVE_BYTES), this.size > LIVE_BYTES)
      .trimEnd()
      .split('\n')
      .slice(-LIVE_LINES)
      .join('\n');
  }

  /** Returns the text for the model. Do not call `write` after this. */
  finish(): { output: string; notices: string[] } {
    const kept = this.size > 2 * END_BYTES ? this.#startAndEnd() : this.#whole();
    const failures = this.#failures?.describeMissingFrom(kept);
    this.#file?.close();
    const output = failures ? `${kept.trimEnd()}\n${failures}` : kept;
    return { output, notices: this.#file ? [this.#file.notice] : [] };
  }

  #whole(): string {
    const text = plainText(this.#bytes.toString('utf8', 0, this.size - this.#heldBack));
    if (text.length <= TEXT_LIMIT) return text;
    this.#openFile();
    return truncateMiddle(text, 'See the note below.', KEPT_LENGTH);
  }

  #startAndEnd(): string {
    const head = plainText(new TextDecoder().decode(this.#bytes.subarray(0, END_BYTES), { stream: true }));
    const tail = decodeTail(this.retained().subarray(END_BYTES, 2 * END_BYTES - this.#heldBack), true);
    const [first, last] = [firstChars(head, KEPT_LENGTH / 2), lastChars(tail, KEPT_LENGTH / 2)];
    const gap = `[The middle of ${this.size} bytes is left out. See the note below.]`;
    return `${first.replace(/\n[^\n]{0,200}$/, '')}\n${gap}\n${last.replace(/^[^\n]{0,200}\n(?=.)/, '')}`;
  }

  #last(count: number): Buffer {
    const end = this.#position();
    const isContiguous = this.size < 2 * END_BYTES || end - count >= END_BYTES;
    return isContiguous ? this.#bytes.subarray(Math.max(0, end - count), end) : this.retained().subarray(-count);
  }

  #position(): number {
    return this.size < END_BYTES ? this.size : END_BYTES + (this.size % END_BYTES);
  }

  #openFile(): OutputFile {
    if (!this.#file) {
      this.#file = this.#files.create();
      this.#file.write(this.#bytes.subarray(0, this.size));
      this.#failures = new FailureLines();
      this.#failures.add(this.#bytes.subarray(0, this.size));
    }
    return this.#file;
  }
}

/** If the bytes were cut from a longer output, they may start in the middle of a character. */
function decodeTail(bytes: Buffer, isCut: boolean): string {
  const text = bytes.toString();
  return plainText(isCut ? text.replace(/^\ufffd{1,3}/, '') : text);
}
