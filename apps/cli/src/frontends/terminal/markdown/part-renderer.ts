import { style } from '@helve/ui';
import { Highlighter, wrap, wrapCode } from '@helve/ui/internal';
import stringWidth from 'string-width';
import { renderInline } from './inline.ts';
import type { Part } from './parts.ts';
import { renderTable } from './table.ts';

/** Longer lines are hard to read, however wide the window is. */
const MAX_PROSE_COLUMNS = 120;
const MAX_RULE_COLUMNS = 40;
/** Code is indented and has no border, so that it can be copied from the screen. */
const CODE_MARGIN = '  ';

/** Turns parts into rows. It must get them in order, because highlighting continues from one line to the next. */
export class PartRenderer {
  #highlighter = new Highlighter('');

  /** Drawing a preview does not affect later parts. */
  rows(part: Part, columns: number, mode: 'final' | 'preview'): string[] {
    const rows = this.#contentRows(part, columns - stringWidth(part.prefix), mode);
    return rows.map((row, at) => (at === 0 ? part.prefix : part.indent) + row);
  }

  #contentRows(part: Part, columns: number, mode: 'final' | 'preview'): string[] {
    const wrapProse = (text: string): string[] =>
      text.split('\n').flatMap((line) => wrap(line, Math.min(columns, MAX_PROSE_COLUMNS)));
    switch (part.kind) {
      case 'blank':
        return [''];
      case 'rule':
        return [style.muted('─'.repeat(Math.max(1, Math.min(columns, MAX_RULE_COLUMNS))))];
      case 'paragraph':
        return wrapProse(renderInline(part.text));
      case 'heading': {
        const title = style.strong(renderInline(part.text));
        return wrapProse(part.depth === 1 ? style.underlined(title) : title);
      }
      case 'table':
        return renderTable(part.text.split('\n'), columns);
      case 'code': {
        const highlighter = part.isFirstLine ? new Highlighter(part.language) : this.#highlighter;
        if (mode === 'final') this.#highlighter = highlighter;
        const code = mode === 'final' ? highlighter.next(part.text) : highlighter.peek(part.text);
        return wrapCode(code, columns - CODE_MARGIN.length).map((row) => CODE_MARGIN + row);
      }
    }
  }
}
