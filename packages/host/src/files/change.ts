import type { FileChange, FileDiff, TextEdit, TextFile } from '@helve/core';
import type { DecodedFile } from './decoded-file.ts';
import { diffOf } from './diff.ts';
import { describeEncoding } from './encoding/choose-codec.ts';
import { checkJson } from './json-check.ts';
import type { ReadHistory } from './read-history.ts';
import { type ResolvedPath, statOf } from './reader.ts';
import { checkWellFormed, splice } from './splice.ts';
import { checkWritable, type FileWrite } from './transaction.ts';

export class PlannedChange implements FileChange {
  readonly write: FileWrite;
  readonly realPath: string;
  readonly isEmpty: boolean;
  readonly notice?: string;
  readonly #text: string;
  readonly #edits: readonly TextEdit[];
  #diff?: Promise<FileDiff>;

  constructor(write: FileWrite, text: string, edits: readonly TextEdit[], notice?: string) {
    this.write = write;
    this.realPath = write.realPath;
    this.isEmpty = write.before?.equals(write.after) ?? false;
    this.notice = notice;
    this.#text = text;
    this.#edits = edits;
  }

  diff(): Promise<FileDiff> {
    this.#diff ??= diffOf(this.write.path, this.#text, this.#edits);
    return this.#diff;
  }
}

export function planCreation(target: ResolvedPath, text: string): FileChange {
  checkWellFormed(target.path, text);
  return new PlannedChange({ ...target, before: undefined, after: Buffer.from(text) }, '', [
    { start: 0, end: 0, text },
  ]);
}

export function textFileOf(target: ResolvedPath, decoded: DecodedFile, history: ReadHistory): TextFile {
  const { bytes: before, text } = decoded;
  return {
    ...target,
    size: before.length,
    text,
    encoding: describeEncoding(decoded),
    seen: () => history.seen(target.realPath, before),
    async edit(requested) {
      // The write checks this again. Checking here avoids asking the user to approve a change that cannot be made.
      const stats = statOf(target);
      if (stats) checkWritable(target, stats);
      const { bytes: after, edits } = await splice(target.path, decoded, requested);
      const notice = await checkJson(target.path, text, edits);
      return new PlannedChange({ ...target, before, after }, text, edits, notice);
    },
  };
}
