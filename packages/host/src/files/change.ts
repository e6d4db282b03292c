import type { FileChange, FileDiff, TextEdit, TextFile } from '@helve/core';
import { diffOf } from './diff.ts';
import type { Document } from './document.ts';
import { describeEncoding } from './encoding/detect.ts';
import type { Ledger } from './ledger.ts';
import { type Place, statOf } from './source.ts';
import { checkWellFormed, splice } from './splice.ts';
import { checkWritable, type Write } from './transaction.ts';

export class PlannedChange implements FileChange {
  readonly write: Write;
  readonly realPath: string;
  readonly isEmpty: boolean;
  readonly #text: string;
  readonly #edits: readonly TextEdit[];
  #diff?: Promise<FileDiff>;

  constructor(write: Write, text: string, edits: readonly TextEdit[]) {
    this.write = write;
    this.realPath = write.realPath;
    this.isEmpty = write.before?.equals(write.after) ?? false;
    this.#text = text;
    this.#edits = edits;
  }

  diff(): Promise<FileDiff> {
    this.#diff ??= diffOf(this.write.path, this.#text, this.#edits);
    return this.#diff;
  }
}

export function planCreation(place: Place, text: string): FileChange {
  checkWellFormed(place.path, text);
  return new PlannedChange({ ...place, before: undefined, after: Buffer.from(text) }, '', [{ start: 0, end: 0, text }]);
}

export function textFileOf(place: Place, document: Document, ledger: Ledger): TextFile {
  const { bytes: before, text } = document;
  return {
    ...place,
    size: before.length,
    text,
    encoding: describeEncoding(document),
    seen: () => ledger.seen(place.realPath, before),
    async edit(requested) {
      // Checked again at the write. Here it spares the user a question about a change that cannot be made.
      const stats = statOf(place);
      if (stats) checkWritable(place, stats);
      const { bytes: after, edits } = await splice(place.path, document, requested);
      return new PlannedChange({ ...place, before, after }, text, edits);
    },
  };
}
