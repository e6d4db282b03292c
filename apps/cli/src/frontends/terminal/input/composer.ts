import { style } from '@helve/ui';
import { hang } from '@helve/ui/internal';
import type { Key } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';
import type { Completer } from './completion.ts';
import { Editor, stepOf } from './editor.ts';
import type { PromptHistory } from './history.ts';
import { Recall } from './recall.ts';
import { Suggestions } from './suggestions.ts';

interface ComposerOptions {
  history: PromptHistory;
  complete: Completer;
  onSubmit(text: string): void;
}

const COMMAND_SIGN = /^[!/]/;
const MAX_SUGGESTION_ROWS = 8;

/** Where the user writes: the editor, with history and completion. */
export class Composer {
  readonly #editor = new Editor();
  readonly #options: ComposerOptions;
  readonly #recall: Recall;
  readonly #suggestions: Suggestions;
  /** The last key brought in a past prompt, so the arrows go on through history and not through its rows. */
  #isBrowsing = false;

  constructor(options: ComposerOptions) {
    this.#options = options;
    this.#recall = new Recall(this.#editor, options.history);
    this.#suggestions = new Suggestions(this.#editor, options.complete);
  }

  get isEmpty(): boolean {
    return this.#editor.text === '';
  }

  /** Hands back messages that were not sent, ahead of what is being written. */
  restore(messages: readonly string[]): void {
    if (messages.length > 0) this.#editor.set([...messages, this.#editor.value].filter(Boolean).join('\n'));
  }

  /** There is more to complete from than before. */
  updateSuggestions(): void {
    if (this.#suggestions.isOpen) this.#suggestions.update();
  }

  /** False if the key is left for the session, as Esc is when there is nothing here to close. */
  press(key: Key): boolean {
    const step = stepOf(key);
    this.#isBrowsing &&= step !== undefined;
    if (this.#recall.search(key)) {
      this.#suggestions.close();
      return true;
    }
    if (this.#suggestions.press(key)) return true;
    if (this.isEmpty && (key.name === 'ctrl+c' || key.name === 'ctrl+d')) return false;
    if (!this.#isBrowsing && (this.#editor.press(key) || key.name === 'tab')) {
      this.#suggestions.update();
      return true;
    }
    if (step) this.#isBrowsing = this.#recall.step(step);
    else if (key.name === 'enter') this.#submit();
    else if (key.name === 'ctrl+c') this.#editor.set('');
    else return false;
    if (!step) this.#recall.reset();
    this.#suggestions.close();
    return true;
  }

  /** The input, and under it the search, the suggestions or a blank row. */
  rows({ columns, rows }: Size, placeholder: string): string[] {
    const tone = this.#editor.text.startsWith('!') ? style.warning : style.accent;
    const input = this.#editor.rows({ columns: columns - 2, rows: Math.max(1, rows >> 1) });
    if (this.isEmpty) input[0] += style.muted(placeholder);
    const suggestions = this.#suggestions.rows({ columns, rows: Math.min(MAX_SUGGESTION_ROWS, Math.ceil(rows / 3)) });
    const under = suggestions.length > 0 ? suggestions : [this.#recall.searchRow ?? ''];
    return [...hang(tone('❯ '), input), ...under];
  }

  #submit(): void {
    const shown = this.#editor.text;
    const value = this.#editor.take().trimEnd();
    if (!value) return;
    // A `!` that is out of sight in a paste must not run the paste as a command.
    const text = COMMAND_SIGN.test(value) && !COMMAND_SIGN.test(shown) ? ` ${value}` : value;
    this.#options.history.add(text);
    this.#options.onSubmit(text);
  }
}
