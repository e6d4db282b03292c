import type { LinePage, LineQuery, TextFile } from '@helve/core';
import { sha256 } from '@helve/system';

interface ReadRecord {
  /** A hash of the content, absent for a very large file. A timestamp would miss a quick change and report a `touch`. */
  digest?: string;
  /** The lines that were shown, as sorted ranges with an exclusive end. */
  ranges: [number, number][];
  /** The lines of which only the start was shown. They are not in `ranges`. */
  cutLines: Set<number>;
  isComplete: boolean;
}

/** Records which parts of each file the model has read, by real path. */
export class ReadHistory {
  readonly #entries = new Map<string, ReadRecord>();
  readonly #encodings = new Map<string, string>();

  recordRead(path: string, content: Buffer | undefined, { offset, encoding }: LineQuery, page: LinePage): void {
    if (encoding) this.#encodings.set(path, encoding);
    const digest = content && sha256(content);
    const earlier = this.#entries.get(path);
    const entry: ReadRecord =
      digest && earlier?.digest === digest ? earlier : { digest, ranges: [], cutLines: new Set(), isComplete: false };
    let from = offset;
    for (const [index, { fullSize, isFolded }] of page.lines.entries()) {
      if (fullSize === undefined && !isFolded) continue;
      entry.cutLines.add(offset + index);
      entry.ranges.push([from, offset + index]);
      from = offset + index + 1;
    }
    entry.ranges.push([from, offset + page.lines.length]);
    entry.ranges.sort(([a], [b]) => a - b);
    entry.isComplete ||= firstUnseenLine(entry) > (page.totalLines ?? Infinity);
    if (entry.isComplete) entry.ranges = [];
    this.#entries.set(path, entry);
  }

  /** The model's own change does not show it the rest of the file, so an outdated record stays outdated. */
  recordChange(path: string, before: Buffer | undefined, after: Buffer): void {
    const seen = before ? this.seen(path, before).kind : 'all';
    if (seen !== 'all' && seen !== 'part') return;
    this.#entries.set(path, { digest: sha256(after), ranges: [], cutLines: new Set(), isComplete: seen === 'all' });
  }

  seen(path: string, content: Buffer): ReturnType<TextFile['seen']> {
    const entry = this.#entries.get(path);
    if (!entry) return { kind: content.length === 0 ? 'all' : 'none' };
    if (entry.digest && entry.digest !== sha256(content)) return { kind: 'outdated' };
    if (entry.digest && entry.isComplete) return { kind: 'all' };
    const line = firstUnseenLine(entry);
    return { kind: 'part', firstUnseenLine: line, ...(entry.cutLines.has(line) && { wasCut: true }) };
  }

  /** The encoding that was most recently passed to a read of this file. */
  statedEncoding(path: string): string | undefined {
    return this.#encodings.get(path);
  }
}

const firstUnseenLine = ({ ranges }: ReadRecord): number =>
  ranges.reduce((next, [from, to]) => (from <= next ? Math.max(next, to) : next), 1);
