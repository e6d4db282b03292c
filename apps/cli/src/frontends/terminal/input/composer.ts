import { style } from '@helve/ui';
import { hangingIndent } from '@helve/ui/internal';
import { directionOf, type Keypress } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';
import type { Completer } from './completion.ts';
import { draggedMentions } from './dragged.ts';
import type { PromptHistory } from './history.ts';
import { HistoryBrowser } from './history-browser.ts';
import { Suggestions } from './suggestions.ts';
import { TextField } from './text-field.ts';

interface ComposerOptions {
  history: PromptHistory;
  complete: Completer;
  /** `typed` holds the mentions that were not pasted or recalled. */
  onSubmit(text: string, typed: string): void;
}

const COMMAND_PREFIX = /^[!/]/;
const MAX_SUGGESTION_ROWS = 8;

/** The prompt input: a text field with history and completion. */
export class Composer {
  readonly #field = new TextField();
  readonly #options: ComposerOptions;
  readonly #historyBrowser: HistoryBrowser;
  readonly #suggestions: Suggestions;
  /** The last key recalled a past prompt, so the arrows move through the history and not through that prompt's rows. */
  #isBrowsing = false;

  constructor(options: ComposerOptions) {
    this.#options = options;
    this.#historyBrowser = new HistoryBrowser(this.#field, options.history);
    this.#suggestions = new Suggestions(this.#field, options.complete);
  }

  get isEmpty(): boolean {
    return this.#field.text === '';
  }

  /** Inserts unsent messages before the current text. */
  restore(messages: readonly string[]): void {
    if (messages.length > 0) this.#field.set([...messages, this.#field.value].filter(Boolean).join('\n'));
  }

  /** Inserts text at the cursor, with a space on each side. */
  insertWord(word: string): void {
    this.#field.complete(0, `${/\S$/.test(this.#field.beforeCursor) ? ' ' : ''}${word} `);
    this.#suggestions.close();
  }

  /** Replaces the text with what `change` makes of it. */
  async edit(change: (text: string) => Promise<string>): Promise<void> {
    this.#field.set(await change(this.#field.value));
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
    if (!this.#isBrowsing && (this.#field.press(this.#asMessage(key)) || key.name === 'tab')) {
      this.#suggestions.update();
      return true;
    }
    if (step) this.#isBrowsing = this.#historyBrowser.step(step);
    else if (key.name === 'enter') this.#submit();
    else if (key.name === 'ctrl+c') this.#field.set('');
    else return false;
    if (!step) this.#historyBrowser.reset();
    this.#suggestions.close();
    return true;
  }

  /** The input, and under it the search, the suggestions or a blank row. */
  rows({ columns, rows }: Size, placeholder: string): string[] {
    const tone = this.#field.text.startsWith('!') ? style.warning : style.accent;
    const input = this.#field.rows({ columns: columns - 2, rows: Math.max(1, rows >> 1) });
    if (this.isEmpty) input[0] += style.muted(placeholder);
    const suggestions = this.#suggestions.rows({ columns, rows: Math.min(MAX_SUGGESTION_ROWS, Math.ceil(rows / 3)) });
    const under = suggestions.length > 0 ? suggestions : [this.#historyBrowser.searchRow ?? ''];
    return [...hangingIndent(tone('❯ '), input), ...under];
  }

  /** In a shell command, or after an `@` or a quote, a path stays as it was pasted. */
  #pressDrag({ name, text }: Keypress): boolean {
    const mentions =
      name === 'paste' && !/^(!|\/run |\/tool )|[@"'`]$/.test(this.#field.beforeCursor) && draggedMentions(text);
    if (mentions) this.insertWord(mentions);
    return Boolean(mentions);
  }

  /** Only a typed `!` or `/` starts a command. A pasted one gets a space before it, which makes the input a message. */
  #asMessage(key: Keypress): Keypress {
    const startsCommand = key.name === 'paste' && this.#field.beforeCursor === '' && COMMAND_PREFIX.test(key.text);
    return startsCommand ? { ...key, text: ` ${key.text}` } : key;
  }

  #submit(): void {
    const shown = this.#field.text;
    const typed = this.#field.typedMentions.join(' ');
    const value = this.#field.take().trimEnd();
    if (!value) return;
    // A `!` hidden inside a collapsed paste must not run the paste as a command.
    const text = COMMAND_PREFIX.test(value) && !COMMAND_PREFIX.test(shown) ? ` ${value}` : value;
    this.#options.history.add(text);
    this.#options.onSubmit(text, typed);
  }
}
