import { firstChars } from '@helve/core';
import { plainText } from './plain-text.ts';

/** How test runners, compilers and linters report a failure. */
const FAILURE =
  /\b(?:(?:FAIL(?:ED|URE)?|ERROR|Traceback|panicked)\b|(?:error(?:\[\w+\]| [A-Z]+\d+)?|panic|fatal):)|Error:|\(fail\)|^[ \t]*(?:not ok\b|[✗✖✕×●] |E {3})/m;
/** The name of a test that passed can hold any word. */
const SUCCESS = /^\s*(?:[✔✓√] |ok \d|\(pass\))/;
/** Scanning a flood of output to its end would slow the command down. */
const MAX_SCANNED_BYTES = 8 << 20;
const MAX_CANDIDATES = 1000;
const MAX_LINE_LENGTH = 200;
const MAX_LISTED_LENGTH = 4000;

/** Collects the lines of a long output that report failures, so that cutting out its middle does not hide them. */
export class FailureLines {
  readonly #lines = new Set<string>();
  readonly #decoder = new TextDecoder();
  #unfinished = '';
  #scannedBytes = 0;

  add(chunk: Uint8Array): void {
    if (this.#scannedBytes > MAX_SCANNED_BYTES || this.#lines.size >= MAX_CANDIDATES) return;
    this.#scannedBytes += chunk.length;
    const text = this.#unfinished + this.#decoder.decode(chunk, { stream: true });
    const end = text.lastIndexOf('\n') + 1;
    this.#unfinished = firstChars(text.slice(end), 10 * MAX_LINE_LENGTH);
    const lines = plainText(text.slice(0, end));
    if (!FAILURE.test(lines)) return;
    for (const line of lines.split('\n')) {
      const start = firstChars(line, MAX_LINE_LENGTH);
      if (FAILURE.test(start) && !SUCCESS.test(start)) this.#lines.add(start.trim());
    }
  }

  /** Lists the lines that `shown` does not contain, under a heading. Empty if there are none. */
  describeMissingFrom(shown: string): string {
    const missing = [...this.#lines].filter((line) => !shown.includes(line));
    let room = MAX_LISTED_LENGTH;
    const listed = missing.filter((line) => {
      room -= line.length + 1;
      return room >= 0;
    });
    if (listed.length === 0) return '';
    const rest = missing.length > listed.length ? ['[There are more.]'] : [];
    return ['[Lines in the left-out part that report failures:]', ...listed, ...rest].join('\n');
  }
}
