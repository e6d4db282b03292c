import type { LinePage, LineQuery, TextFile } from '@helve/core';

interface Entry {
  /** Of the content. A time would miss a quick change, and would count a `touch` as one. Absent for a huge file. */
  digest?: string;
  /** The lines that were shown, as sorted ranges that end before their second number. */
  ranges: [number, number][];
  isComplete: boolean;
}

/** What the model knows of each file, by real path. */
export class Ledger {
  readonly #entries = new Map<string, Entry>();
  readonly #encodings = new Map<string, string>();

  noteRead(path: string, content: Buffer | undefined, { offset, encoding }: LineQuery, page: LinePage): void {
    if (encoding) this.#encodings.set(path, encoding);
    const digest = content && digestOf(content);
    const earlier = this.#entries.get(path);
    const entry: Entry = digest && earlier?.digest === digest ? earlier : { digest, ranges: [], isComplete: false };
    entry.ranges.push([offset, offset + page.lines.length]);
    entry.ranges.sort(([a], [b]) => a - b);
    entry.isComplete ||= firstUnseenLine(entry) > (page.totalLines ?? Infinity);
    if (entry.isComplete) entry.ranges = [];
    this.#entries.set(path, entry);
  }

  /** A change of the model's own teaches it nothing about the rest of the file, so an outdated view stays so. */
  noteChange(path: string, before: Buffer | undefined, after: Buffer): void {
    const seen = before ? this.seen(path, before).kind : 'all';
    if (seen !== 'all' && seen !== 'part') return;
    this.#entries.set(path, { digest: digestOf(after), ranges: [], isComplete: seen === 'all' });
  }

  seen(path: string, content: Buffer): ReturnType<TextFile['seen']> {
    const entry = this.#entries.get(path);
    if (!entry) return { kind: content.length === 0 ? 'all' : 'none' };
    if (entry.digest && entry.digest !== digestOf(content)) return { kind: 'outdated' };
    if (entry.digest && entry.isComplete) return { kind: 'all' };
    return { kind: 'part', firstUnseenLine: firstUnseenLine(entry) };
  }

  /** The encoding that a read of this file last named. */
  statedEncoding(path: string): string | undefined {
    return this.#encodings.get(path);
  }
}

const firstUnseenLine = ({ ranges }: Entry): number =>
  ranges.reduce((next, [from, to]) => (from <= next ? Math.max(next, to) : next), 1);

/** An import of node:crypto would add milliseconds to every start. */
function digestOf(content: Buffer): string {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(content).digest('base64');
}
