import { safeText } from '@helve/ui';
import { lexBlocks } from './lexer.ts';
import { FINISHED_BLOCK, openBlockSource } from './open-block.ts';
import { PartRenderer } from './part-renderer.ts';
import { canGrow, type Part, partsOf } from './parts.ts';

/** A large piece of text is lexed about this many characters at a time. */
const BATCH_LENGTH = 2000;
/** A longer paragraph or table is printed before it ends, so that it is not lexed again for every line. */
const MAX_OPEN_LENGTH = { paragraph: 4000, table: 16_000 };
/** This much of an unfinished line is more than fills a screen. */
const PREVIEW_LENGTH = 8000;
const PREVIEW_BLANK_LINES = 100;

const BLANK_LINE = /^[ >]*$/;
/** An unfinished line that may become a fence, a list item, a rule or a table row is left out of the preview. */
const AMBIGUOUS_LINE = /^[ >]*([-=`~*]*$|```|~~~|\|)/;

/**
 * Renders Markdown as it streams. Finished blocks and lines of code are returned once and then forgotten, and only
 * the last block is lexed again, so the time taken is proportional to the length of the reply.
 */
export class MarkdownStream {
  readonly #renderer = new PartRenderer();
  /** The source of the last block, and how many of its parts have been returned. */
  #open = { source: '', printed: 0 };
  /** Complete lines that are not lexed yet. Blank lines wait here, because the lexer drops them at the end of a list. */
  #lines: string[] = [];
  #unfinishedLine = '';
  #preview: { columns: number; rows: string[] } | undefined;

  /** Returns the rows that this text completes. */
  push(text: string, columns: number): string[] {
    const lines = text.split('\n');
    lines[0] = this.#unfinishedLine + lines[0];
    this.#unfinishedLine = lines.pop() ?? '';
    this.#preview = undefined;

    const safeLines = lines.map((line) => safeText(line.replace(/\r$/, '')));
    const lastWithText = safeLines.findLastIndex((line) => !BLANK_LINE.test(line));
    let batchLength = 0;
    const finished = safeLines.flatMap((line, at) => {
      this.#lines.push(line);
      batchLength += line.length + 1;
      if (at !== lastWithText && (batchLength < BATCH_LENGTH || BLANK_LINE.test(line))) return [];
      batchLength = 0;
      return this.#takeFinishedParts();
    });
    return finished.flatMap((part) => this.#renderer.rows(part, columns, 'final'));
  }

  /** Returns the remaining rows. */
  end(columns: number): string[] {
    const rows = this.#unfinishedLine ? this.push('\n', columns) : [];
    const rest = this.#unprintedParts(this.#lines.splice(0));
    return [...rows, ...rest.flatMap((part) => this.#renderer.rows(part, columns, 'final'))];
  }

  /** Returns the rows that are not final yet, as they look so far. */
  preview(columns: number): string[] {
    if (this.#preview?.columns !== columns) {
      const line = safeText(this.#unfinishedLine.slice(-PREVIEW_LENGTH));
      const lines = AMBIGUOUS_LINE.test(line) ? [] : [...this.#lines.slice(-PREVIEW_BLANK_LINES), line];
      const rows = this.#unprintedParts(lines).flatMap((part) => this.#renderer.rows(part, columns, 'preview'));
      this.#preview = { columns, rows };
    }
    return this.#preview.rows;
  }

  #unprintedParts(lines: readonly string[]): Part[] {
    return partsOf(lexBlocks(this.#open.source + lines.join('\n'))).slice(this.#open.printed);
  }

  /** Lexes the waiting lines. A final paragraph or table is held back, because the next line may change it. */
  #takeFinishedParts(): Part[] {
    const tokens = lexBlocks(this.#open.source + this.#lines.splice(0).join('\n'));
    const parts = partsOf(tokens).slice(this.#open.printed);
    const last = parts.at(-1);
    let replacement: string | undefined;
    if (canGrow(last) && last.text.length > MAX_OPEN_LENGTH[last.kind]) {
      [last.text, replacement] = last.kind === 'table' ? splitTable(last.text) : [last.text, FINISHED_BLOCK];
    }
    const source = `${openBlockSource(tokens, replacement)}\n`;
    const openParts = partsOf(lexBlocks(source));
    const isLastHeld = canGrow(last) && openParts.at(-1)?.kind === last.kind;
    if (isLastHeld && replacement === undefined) parts.pop();
    this.#open = { source, printed: openParts.length - (isLastHeld ? 1 : 0) };
    return parts;
  }
}

/** Moves the last row to a new table with the same header. */
function splitTable(source: string): [finished: string, open: string] {
  const lines = source.split('\n');
  const lastRow = lines.length > 3 ? lines.splice(-1) : [];
  return [lines.join('\n'), lastRow.length > 0 ? [...lines.slice(0, 2), ...lastRow].join('\n') : FINISHED_BLOCK];
}

/** The rows of a text that is already complete. */
export function markdownRows(text: string, columns: number): string[] {
  const markdown = new MarkdownStream();
  return [...markdown.push(text, columns), ...markdown.end(columns)];
}
