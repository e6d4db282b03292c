/** Receives one result. It returns 'enough' to stop the search. */
export type OnRecord = (path: Buffer, text: Buffer) => 'enough' | undefined;

/** The rest of a longer line is dropped as it arrives. */
const MAX_FIELD_BYTES = 8 << 20;
const NUL = 0;
const NEWLINE = 10;
const NO_TEXT = Buffer.alloc(0);

/**
 * Splits what `rg --null` prints: `path NUL`, or with `hasText`, `path NUL text NEWLINE`.
 * A path may hold a newline and a text may hold a NUL, so the two terminators are searched for alternately.
 */
export function recordSplitter(hasText: boolean, onRecord: OnRecord): (chunk: Buffer) => 'enough' | undefined {
  let path: Buffer | undefined;
  let pieces: Buffer[] = [];
  let length = 0;

  return (chunk) => {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(path ? NEWLINE : NUL, start);
      const piece = chunk.subarray(start, end < 0 ? chunk.length : end);
      if (length < MAX_FIELD_BYTES) pieces.push(piece);
      length += piece.length;
      if (end < 0) return;

      const field = length === piece.length ? piece : Buffer.concat(pieces);
      pieces = [];
      length = 0;
      start = end + 1;
      if (hasText && !path) {
        path = field;
        continue;
      }
      if ((path ? onRecord(path, field) : onRecord(field, NO_TEXT)) === 'enough') return 'enough';
      path = undefined;
    }
  };
}
