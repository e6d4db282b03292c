// Turns edits of a file's text into its new bytes. Only new text is encoded; every other byte is copied.
import { type TextEdit, ToolError } from '@helve/core';
import { Cursor } from './cursor.ts';
import type { Document } from './document.ts';
import { INVALID, UTF8 } from './encoding/codec.ts';
import { megabytes } from './failure.ts';
import { isInsidePair, splitEdit, trimEdit } from './narrow.ts';
import { MAX_WHOLE_SIZE } from './source.ts';

const STATE_IT = 'If you know the encoding, Read the file with `encoding`, then try again.';

/** Gives the new bytes, and the edits as they were made. */
export async function splice(
  path: string,
  document: Document,
  requested: readonly TextEdit[],
): Promise<{ bytes: Buffer; edits: TextEdit[] }> {
  const { bytes, raw, text } = document;
  checkEdits(path, document, requested);
  const hasOtherLineEnds = raw !== text;
  // In plain UTF-8 with LF, text that is written again gives the bytes that it had.
  const isPlain = !hasOtherLineEnds && document.codec === UTF8;
  const edits: TextEdit[] = [];
  for (const each of requested) {
    const edit = hasOtherLineEnds ? { ...each, text: each.text.replaceAll('\r\n', '\n') } : each;
    for (const part of isPlain ? [edit] : await splitEdit(text, edit)) edits.push(trimEdit(text, part));
  }

  const cursor = new Cursor(document);
  const output = new Output(bytes.length);
  const encoded = new Map<string, Buffer>();
  let copied = 0;
  for (const edit of edits) {
    output.append(bytes, copied, cursor.moveTo(edit.start));
    const added =
      hasOtherLineEnds && edit.text.includes('\n') ? edit.text.replaceAll('\n', cursor.lineEnd()) : edit.text;
    const piece = encoded.get(added) ?? encode(path, document, added);
    encoded.set(added, piece);
    output.append(piece, 0, piece.length);
    if (output.size > MAX_WHOLE_SIZE) {
      throw new ToolError(
        `This would make ${path} larger than ${megabytes(MAX_WHOLE_SIZE)}. Use a command that streams it.`,
      );
    }
    copied = cursor.moveTo(edit.end);
  }
  output.append(bytes, copied, bytes.length);
  return { bytes: output.bytes(), edits };
}

export function checkWellFormed(path: string, text: string): void {
  if (text.isWellFormed()) return;
  throw new ToolError(`The new text for ${path} holds half of a surrogate pair, which no file can store. Remove it.`);
}

function checkEdits(path: string, document: Document, edits: readonly TextEdit[]): void {
  const { text, bytes, rivals = [] } = document;
  const cursor = new Cursor(document);
  let previousEnd = 0;
  for (const { start, end, text: added } of edits) {
    if (!(previousEnd <= start && start <= end && end <= text.length)) {
      throw new RangeError(`The edits of ${path} must be in order, apart, and inside its text.`);
    }
    previousEnd = end;
    if (isInsidePair(text, start) || isInsidePair(text, end)) {
      throw new ToolError(`The match covers half of a character in ${path}. Match the whole character.`);
    }
    checkWellFormed(path, added);
    if (rivals.length === 0) continue;
    // In Shift_JIS, 表 ends in the byte of a backslash. Read as Latin, that would be a backslash to replace.
    const at = cursor.moveTo(start);
    if ((bytes[at - 1] ?? 0) < 0x80 || (bytes[at] ?? 0x80) >= 0x80) continue;
    let from = at;
    while ((bytes[from - 1] ?? 0) >= 0x30) from--;
    const rival = rivals.find((codec) => codec.decode(bytes.subarray(from, at)).endsWith(INVALID));
    if (rival) {
      throw new ToolError(`${path} may be in ${rival.name}, where the match starts inside a character. ${STATE_IT}`);
    }
  }
}

function encode(path: string, { codec, certainty }: Document, text: string): Buffer {
  const foreign = certainty === 'uncertain' && text.match(/\P{ASCII}/u)?.[0];
  if (foreign) {
    throw new ToolError(
      `${path} is not valid UTF-8 and its encoding is uncertain, so only ASCII can be added, not ${named(foreign)}. ${STATE_IT}`,
    );
  }
  const bytes = codec.encode(text);
  if (bytes) return bytes;
  const missing = [...new Set(text)].find((character) => !codec.encode(character)) ?? text;
  throw new ToolError(
    `${path} is in ${codec.name}, which has no ${named(missing)}. Use an escape or another character.`,
  );
}

function named(character: string): string {
  return `"${character}" (U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')})`;
}

/** A buffer that grows. A list of pieces would cost an object for each of a million edits. */
class Output {
  #buffer: Buffer;
  size = 0;

  constructor(expectedSize: number) {
    this.#buffer = Buffer.allocUnsafe(expectedSize + 4096);
  }

  append(source: Buffer, start: number, end: number): void {
    const needed = this.size + end - start;
    if (needed > this.#buffer.length) this.#buffer = Buffer.concat([this.bytes()], Math.ceil(needed * 1.5));
    this.size += source.copy(this.#buffer, this.size, start, end);
  }

  bytes(): Buffer {
    return this.#buffer.subarray(0, this.size);
  }
}
