import { safeText, style } from '@helve/ui';
import { fold, Highlighter, hang, wrap } from '@helve/ui/internal';
import stringWidth from 'string-width';
import { renderInline } from './inline.ts';
import { renderTable } from './table.ts';

interface Fence {
  marks: string;
  indent: string;
  highlighter: Highlighter;
}

const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,}) *([\w+#-]*)/;
const HEADING = /^ {0,3}(#{1,6}) +(.*?)(?: #+)?$/;
const RULE = /^ {0,3}([-*_=])(?: *\1){2,} *$/;
const QUOTE = /^ *(?:> ?)+/;
const ITEM = /^( *)(?:([-*+]|\d{1,9}[.)]) +(\[[ xX]\] )?)?/;

/** Lines longer than this are hard to read, however wide the window. */
const PROSE_COLUMNS = 120;
/** So much of an unfinished line or table is more than fills a screen. */
const PREVIEW_LENGTH = 8000;
const PREVIEW_LINES = 60;

/**
 * Renders Markdown as it streams. Each line is final as soon as it ends, so a reply of any length flows into
 * scrollback and is never rendered twice. Only a table waits for its last line, which settles its widths.
 */
export class MarkdownStream {
  #unfinished = '';
  #table: string[] = [];
  #fence: Fence | undefined;
  #hasRows = false;
  #owesBlank = false;

  /** Gives the rows that this text completes. */
  push(text: string, columns: number): string[] {
    const lines = text.split('\n');
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() ?? '';
    return lines.flatMap((line) => this.#finish(safeText(line.replace(/\r$/, '')), columns));
  }

  /** Gives the rows that are left. */
  end(columns: number): string[] {
    return [...(this.#unfinished ? this.push('\n', columns) : []), ...this.#closeTable(columns)];
  }

  /** How the part that is not final looks so far. */
  preview(columns: number): string[] {
    const line = safeText(this.#unfinished.slice(-PREVIEW_LENGTH));
    const isUndecided = /^[\s`~]*$/.test(line) || FENCE.test(line) || (!this.#fence && isTableLine(line));
    const rows = renderTable(this.#table.slice(0, PREVIEW_LINES), columns);
    if (!isUndecided && this.#fence) rows.push(...codeRows(this.#fence, line, columns, 'peek'));
    else if (!isUndecided) rows.push(...proseRows(line, columns));
    return this.#owesBlank && rows.length > 0 ? ['', ...rows] : rows;
  }

  #finish(line: string, columns: number): string[] {
    if (this.#fence) {
      if (!closes(this.#fence, line)) return this.#emit(codeRows(this.#fence, line, columns, 'next'));
      this.#fence = undefined;
      this.#owesBlank = this.#hasRows;
      return [];
    }
    if (isTableLine(line)) {
      this.#table.push(line);
      return [];
    }
    const [start = '', , bullet] = ITEM.exec(line) ?? [];
    if (bullet && FENCE.test(line.slice(start.length))) {
      const opening = ' '.repeat(start.length) + line.slice(start.length);
      return [start, opening].flatMap((part) => this.#finish(part, columns));
    }
    const table = this.#closeTable(columns);
    const [, indent = '', marks, language = ''] = FENCE.exec(line) ?? [];
    if (marks) this.#fence = { marks, indent, highlighter: new Highlighter(language) };
    if (!marks && line.trim()) return [...table, ...this.#emit(proseRows(line, columns))];
    this.#owesBlank = this.#hasRows;
    return table;
  }

  #closeTable(columns: number): string[] {
    return this.#table.length > 0 ? this.#emit(renderTable(this.#table.splice(0), columns)) : [];
  }

  /** A blank row is written only between two others. */
  #emit(rows: string[]): string[] {
    const spaced = this.#owesBlank ? ['', ...rows] : rows;
    [this.#hasRows, this.#owesBlank] = [true, false];
    return spaced;
  }
}

const isTableLine = (line: string): boolean => line.trimStart().startsWith('|');

/** Marks that stand four columns deeper than the opening ones are part of the code. */
const closes = ({ marks, indent }: Fence, line: string): boolean =>
  line.trim().startsWith(marks) && /^([`~])\1+$/.test(line.trim()) && line.search(/\S/) < indent.length + 4;

/** Code is only indented, with no border, so that it can be copied from the screen. */
function codeRows({ indent, highlighter }: Fence, line: string, columns: number, how: 'next' | 'peek'): string[] {
  const code = highlighter[how](line.startsWith(indent) ? line.slice(indent.length) : line.trimStart());
  const margin = `${indent.slice(0, columns >> 1)}  `;
  return hang(margin, fold(code, columns - margin.length));
}

function proseRows(line: string, available: number): string[] {
  const columns = Math.min(available, PROSE_COLUMNS);
  const [, hashes, title] = HEADING.exec(line) ?? [];
  if (hashes && title) {
    const heading = style.strong(renderInline(title));
    return wrap(hashes.length === 1 ? style.underlined(heading) : heading, columns);
  }
  if (RULE.test(line)) return [style.muted('─'.repeat(Math.min(columns, 40)))];
  const quote = QUOTE.exec(line)?.[0];
  if (quote) return proseRows(line.slice(quote.length), columns - 2).map((row) => style.muted('│ ') + row);

  const [start = '', indent = '', bullet, box] = ITEM.exec(line) ?? [];
  const sign = box ? (box === '[ ] ' ? '☐' : '☑') : bullet?.replace(/[-*+]/, '•');
  const marker = indent.slice(0, columns >> 1) + (sign ? `${style.muted(sign)} ` : '');
  return hang(marker, wrap(renderInline(line.slice(start.length)), columns - stringWidth(marker)));
}
