// Turns edits of a file's text into its new bytes. Only new text is encoded; every other byte is copied.
import { type TextEdit, ToolError } from '@helve/core';
import type { DecodedFile } from './decoded-file.ts';
import { type Codec, INVALID, legacyCodec, UTF8 } from './encoding/codec.ts';
import { formatMegabytes } from './errors.ts';
import { isInsideSurrogatePair, splitEdit, trimEdit } from './minimize-edit.ts';
import { OffsetMapper } from './offset-mapper.ts';
import { MAX_LOADED_SIZE } from './reader.ts';

const ENCODING_ADVICE = 'If you know the encoding, Read the file with `encoding`, then try again.';

/** Returns the new bytes, and the minimized edits that were applied. */
export async function splice(
  path: string,
  decoded: DecodedFile,
  requested: readonly TextEdit[],
): Promise<{ bytes: Buffer; edits: TextEdit[] }> {
  const { bytes, raw, text } = decoded;
  checkEdits(path, decoded, requested);
  const hasCrLineEndings = raw !== text;
  // In valid UTF-8 with LF line endings, unchanged text encodes to the same bytes, so the edit need not be split.
  const isPlain = !hasCrLineEndings && decoded.codec === UTF8;
  const edits: TextEdit[] = [];
  for (const each of requested) {
    const edit = hasCrLineEndings ? { ...each, text: each.text.replaceAll('\r\n', '\n') } : each;
    for (const part of isPlain ? [edit] : await splitEdit(text, edit)) edits.push(trimEdit(text, part));
  }

  const offsets = new OffsetMapper(decoded);
  const output = new GrowingBuffer(bytes.length);
  const encoded = new Map<string, Buffer>();
  let copied = 0;
  for (const edit of edits) {
    output.append(bytes, copied, offsets.moveTo(edit.start));
    const added =
      hasCrLineEndings && edit.text.includes('\n') ? edit.text.replaceAll('\n', offsets.lineEnding()) : edit.text;
    const piece = encoded.get(added) ?? encode(path, decoded, added);
    encoded.set(added, piece);
    output.append(piece, 0, piece.length);
    if (output.size > MAX_LOADED_SIZE) {
      throw new ToolError(
        `This would make ${path} larger than ${formatMegabytes(MAX_LOADED_SIZE)}. Use a command that streams it.`,
      );
    }
    copied = offsets.moveTo(edit.end);
  }
  output.append(bytes, copied, bytes.length);
  return { bytes: output.bytes(), edits };
}

export function checkWellFormed(path: string, text: string): void {
  if (text.isWellFormed()) return;
  throw new ToolError(
    `The new text for ${path} contains half of a surrogate pair, which no file can store. Remove it.`,
  );
}

function checkEdits(path: string, decoded: DecodedFile, edits: readonly TextEdit[]): void {
  const { text, bytes, alternatives = [] } = decoded;
  const offsets = new OffsetMapper(decoded);
  let possibleCodecs: Codec[] | undefined;
  let previousEnd = 0;
  for (const { start, end, text: added } of edits) {
    if (!(previousEnd <= start && start <= end && end <= text.length)) {
      throw new RangeError(`The edits of ${path} must be sorted, must not overlap, and must lie within its text.`);
    }
    previousEnd = end;
    if (isInsideSurrogatePair(text, start) || isInsideSurrogatePair(text, end)) {
      throw new ToolError(`The match covers half of a character in ${path}. Match the whole character.`);
    }
    checkWellFormed(path, added);
    if (alternatives.length === 0) continue;
    const at = offsets.moveTo(start);
    if ((bytes[at - 1] ?? 0) < 0x80 || (bytes[at] ?? 0x80) >= 0x80) continue;
    // The second byte of 表 in Shift_JIS is that of a backslash. Decoded as Latin, it could be matched and replaced.
    possibleCodecs ??= alternatives.map(legacyCodec).filter((codec) => !codec.decode(bytes).includes(INVALID));
    // A byte below 0x30 is never part of a multi-byte character, so decoding can start after one.
    let from = at;
    while ((bytes[from - 1] ?? 0) >= 0x30) from--;
    const other = possibleCodecs.find((codec) => codec.decode(bytes.subarray(from, at)).endsWith(INVALID));
    if (other) {
      throw new ToolError(
        `${path} may be in ${other.name}, where the match starts inside a character. ${ENCODING_ADVICE}`,
      );
    }
  }
}

function encode(path: string, { codec, certainty }: DecodedFile, text: string): Buffer {
  const nonAscii = certainty === 'uncertain' && text.match(/\P{ASCII}/u)?.[0];
  if (nonAscii) {
    throw new ToolError(
      `${path} is not valid UTF-8 and its encoding is uncertain, so only ASCII can be added, not ${describeCharacter(nonAscii)}. ${ENCODING_ADVICE}`,
    );
  }
  const bytes = codec.encode(text);
  if (bytes) return bytes;
  const missing = [...new Set(text)].find((character) => !codec.encode(character)) ?? text;
  throw new ToolError(
    `${path} is in ${codec.name}, which has no ${describeCharacter(missing)}. Use an escape or another character.`,
  );
}

function describeCharacter(character: string): string {
  return `"${character}" (U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')})`;
}

/** An array of pieces would instead allocate an object for each edit, and there can be millions. */
class GrowingBuffer {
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
