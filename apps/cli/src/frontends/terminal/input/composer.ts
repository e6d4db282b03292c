import { style } from '@helve/ui';
import { hangingIndent } from '@helve/ui/internal';
import type { Keypress } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';
import type { Completer } from './completion.ts';
import { draggedMentions } from './dragged.ts';
import { directionOf, Editor } from './editor.ts';
import type { PromptHistory } from './history.ts';
import { HistoryBrowser } from './history-browser.ts';
import { Suggestions } from './suggestions.ts';

interface ComposerOptions {
  history: PromptHistory;
  complete: Completer;
  /** `typed` holds the mentions that were not pasted or recalled. */
  onSubmit(text: string, typed: string): void;
}

const COMMAND_PREFIX = /^[!/]/;
const MAX_SUGGESTION_ROWS = 8;

/** The prompt input: an editor with history and completion. */
export class Composer {
  readonly #editor = new Editor();
  readonly #options: ComposerOptions;
  readonly #historyBrowser: HistoryBrowser;
  readonly #suggestions: Suggestions;
  /** The last key recalled a past prompt, so the arrows move through the history and not through that prompt's rows. */
  #isBrowsing = false;

  constructor(options: ComposerOptions) {
    this.#options = options;
    this.#historyBrowser = new HistoryBrowser(this.#editor, options.history);
    this.#suggestions = new Suggestions(this.#editor, options.complete);
  }

  get isEmpty(): boolean {
    return this.#editor.text === '';
  }

  /** Inserts unsent messages before the current text. */
  restore(messages: readonly string[]): void {
    if (messages.length > 0) this.#editor.set([...messages, this.#editor.value].filter(Boolean).join('\n'));
  }

  /** Inserts text at the cursor, with a space on each side. */
  insertWord(word: string): void {
    this.#editor.complete(0, `${/\S$/.test(this.#editor.beforeCursor) ? ' ' : ''}${word} `);
    this.#suggestions.close();
  }

  /** Replaces the text with what `change` makes of it. */
  async edit(change: (text: string) => Promise<string>): Promise<void> {
    this.#editor.set(await change(this.#editor.value));
    this.#suggestions.close();
  }

  /** Called when more completions have become available. */
  updateSuggestions(): void {
    if (this.#suggestions.isOpen) this.#suggestions.update();
  }

  /** Returns false if the key was not used, such as Esc when there is nothing to close. */
  press(key: Keypress): boolean {
    const step = directionOf(key);
    this.#isBrowsing &&= step !== undefined;
    if (this.#historyBrowser.search(key)) {
      this.#suggestions.close();
      return true;
    }
    if (this.#suggestions.press(key) || this.#pressDrag(key)) return true;
    if (this.isEmpty && (key.name === 'ctrl+c' || key.name === 'ctrl+d')) return false;
    if (!this.#isBrowsing && (this.#editor.press(this.#asMessage(key)) || key.name === 'tab')) {
      this.#suggestions.update();
      return true;
    }
    if (step) this.#isBrowsing = this.#historyBrowser.step(step);
    else if (key.name === 'enter') this.#submit();
    else if (key.name === 'ctrl+c') this.#editor.set('');
    else return false;
    if (!step) this.#historyBrowser.reset();
    this.#suggestions.close();
    return true;
  }

  /** The input, and under it the search, the suggestions or a blank row. */
  rows({ columns, rows }: Size, placeholder: string): string[] {
    const tone = this.#editor.text.startsWith('!') ? style.warning : style.accent;
    const input = this.#editor.rows({ columns: columns - 2, rows: Math.max(1, rows >> 1) });
    if (this.isEmpty) input[0] += style.muted(placeholder);
    const suggestions = this.#suggestions.rows({ columns, rows: Math.min(MAX_SUGGESTION_ROWS, Math.ceil(rows / 3)) });
    const under = suggestions.length > 0 ? suggestions : [this.#historyBrowser.searchRow ?? ''];
    return [...hangingIndent(tone('❯ '), input), ...under];
  }

  /** In a shell command, or after an `@` or a quote, a path stays as it was pasted. */
  #pressDrag({ name, text }: Keypress): boolean {
    const mentions =
      name === 'paste' && !/^(!|\/run |\/tool )|[@"'`]$/.test(this.#editor.beforeCursor) && draggedMentions(text);
    if (mentions) this.insertWord(mentions);
    return Boolean(mentions);
  }

  /** Only a typed `!` or `/` starts a command. A pasted one gets a space before it, which makes the input a message. */
  #asMessage(key: Keypress): Keypress {
    const startsCommand = key.name === 'paste' && this.#editor.beforeCursor === '' && COMMAND_PREFIX.test(key.text);
    return startsCommand ? { ...key, text: ` ${key.text}` } : key;
  }

  #submit(): void {
    const shown = this.#editor.text;
    const typed = this.#editor.typedMentions.join(' ');
    const value = this.#editor.take().trimEnd();
    if (!value) return;
    // A `!` hidden inside a collapsed paste must not run the paste as a command.
    const text = COMMAND_PREFIX.test(value) && !COMMAND_PREFIX.test(shown) ? ` ${value}` : value;
    this.#options.history.add(text);
    this.#options.onSubmit(text, typed);
  }
}
