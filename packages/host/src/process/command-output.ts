import { type Ending, firstChars, lastChars, OUTPUT_LIMIT } from '@helve/core';
import { FailureLines } from './failure-lines.ts';
import type { OutputFile, OutputFiles } from './output-files.ts';
import { plainText } from './plain-text.ts';

/** The number of bytes kept from each end. Colours and redrawn lines can make the text far shorter than its bytes. */
const END_BYTES = 128 << 10;
/** Leaves room for the exit code and the notices. */
const TEXT_LIMIT = OUTPUT_LIMIT - 2000;
/**
 * How much of a longer output is kept. Every later request carries it again. Test runners explain their failures at
 * the end, and after a success the summary is enough.
 */
const KEPT_LENGTHS = { start: 2000, end: 16_000, endAfterSuccess: 4000 };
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
  finish(ending?: Ending): { output: string; notices: string[] } {
    const kept = this.#keptText(ending?.kind === 'exit' && ending.code === 0);
    const failures = this.#failures?.describeMissingFrom(kept);
    this.#file?.close();
    const output = failures ? `${kept.trimEnd()}\n${failures}` : kept;
    return { output, notices: this.#file ? [this.#file.notice] : [] };
  }

  #keptText(hasSucceeded: boolean): string {
    const isWhole = this.size <= 2 * END_BYTES;
    const bytes = this.retained().subarray(0, Math.min(this.size, 2 * END_BYTES) - this.#heldBack);
    const head = plainText(
      isWhole ? bytes.toString() : new TextDecoder().decode(bytes.subarray(0, END_BYTES), { stream: true }),
    );
    if (isWhole && head.length <= TEXT_LIMIT) return head;
    this.#openFile();
    const tail = isWhole ? head : decodeTail(bytes.subarray(END_BYTES), true);
    const first = firstChars(head, KEPT_LENGTHS.start);
    const last = lastChars(tail, hasSucceeded ? KEPT_LENGTHS.endAfterSuccess : KEPT_LENGTHS.end);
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
