import { style } from '@helve/ui';
import type { Keypress } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';
import { finishedCallRows, type OpenCall, runningSubagentRows } from '../transcript/call.tsx';
import { type Dialog, MARGIN, titleRow } from './dialog.ts';
import { Scroller } from './scroller.ts';

/** Shows finished calls and running subagents in full, starting with the last. It is a dialog because scrollback cannot be redrawn. */
export class Pager implements Dialog {
  /** The pages that were last drawn while their subagent ran. */
  readonly #live = new Set<Scroller>();
  readonly #pages: Scroller[];
  readonly #close: () => void;
  #index: number;

  constructor(calls: readonly OpenCall[], close: () => void) {
    this.#pages = calls.map((call) => {
      const page: Scroller = new Scroller((columns) => {
        if (call.finished) return finishedCallRows(call.finished, true, columns);
        this.#live.add(page);
        return runningSubagentRows(call, columns);
      });
      return page;
    });
    this.#close = close;
    this.#index = calls.length - 1;
  }

  press(key: Keypress): boolean {
    if (['escape', 'enter', 'ctrl+o'].includes(key.name) || key.text === 'q') this.#close();
    else if (key.name === 'left') this.#index = Math.max(0, this.#index - 1);
    else if (key.name === 'right') this.#index = Math.min(this.#pages.length - 1, this.#index + 1);
    else this.#pages[this.#index]?.press(key.text === ' ' ? { name: 'pagedown', text: '' } : key);
    return true;
  }

  rows({ columns, rows }: Size): string[] {
    for (const page of this.#live) page.invalidate();
    this.#live.clear();
    return [
      titleRow('In full', `call ${this.#index + 1} of ${this.#pages.length}`, columns),
      ...(this.#pages[this.#index]?.rows({ columns, rows: rows - 2 }, '↑/↓ or PgUp/PgDn scrolls') ?? []),
      MARGIN + style.muted('←/→ other calls · Esc to close'),
    ];
  }
}
