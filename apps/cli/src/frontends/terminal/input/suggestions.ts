import { safeText, style } from '@helve/ui';
import { truncateRow } from '@helve/ui/internal';
import { widthOf } from '../format.ts';
import { directionOf, type Keypress } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';
import type { Completer, Completion } from './completion.ts';
import type { TextField } from './text-field.ts';

/** The list under the input that completes the word at the cursor. */
export class Suggestions {
  readonly #field: TextField;
  readonly #complete: Completer;
  #completion: Completion | undefined;
  #selected = 0;

  constructor(field: TextField, complete: Completer) {
    this.#field = field;
    this.#complete = complete;
  }

  get isOpen(): boolean {
    return this.#completion !== undefined;
  }

  update(): void {
    const word = this.#completion?.word;
    this.#completion = this.#complete(this.#field.beforeCursor);
    if (this.#completion?.word !== word || !this.#completion?.suggestions[this.#selected]) this.#selected = 0;
  }

  close(): void {
    this.#completion = undefined;
  }

  /** Returns false if the key should go to the input, as Enter does when there is nothing left to complete. */
  press(key: Keypress): boolean {
    const { word = '', suggestions = [] } = this.#completion ?? {};
    const chosen = suggestions[this.#selected];
    const step = directionOf(key);
    if (!chosen) return false;
    if (step) this.#selected = (this.#selected + step + suggestions.length) % suggestions.length;
    else if (key.name === 'escape') this.close();
    else if (key.name === 'tab' || key.name === 'enter') {
      const wasTyped = chosen.text.trim() === word || (word.endsWith('/') && word !== '/' && this.#selected === 0);
      if (key.name === 'enter' && wasTyped) return false;
      this.#field.complete(word.length, chosen.text);
      this.update();
      return key.name === 'tab' || !chosen.isComplete;
    } else return false;
    return true;
  }

  rows({ columns, rows }: Size): string[] {
    const first = Math.max(0, this.#selected - rows + 1);
    const suggestions = this.#completion?.suggestions.slice(first, first + rows) ?? [];
    const widest = Math.max(...suggestions.map(({ label }) => widthOf(label)));
    return suggestions.map(({ label, description }, at) => {
      const name = truncateRow(safeText(label), columns - 2, 'start');
      const rest = description ? `${' '.repeat(widest - widthOf(label))}  ${safeText(description)}` : '';
      return first + at === this.#selected
        ? style.accent(`${style.strong(`› ${name}`)}${rest}`)
        : `  ${name}${style.muted(rest)}`;
    });
  }
}
