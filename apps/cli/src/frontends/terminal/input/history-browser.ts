import { safeText, style } from '@helve/ui';
import type { Keypress } from '../screen/keys.ts';
import type { PromptHistory } from './history.ts';
import type { TextField } from './text-field.ts';

/** Loads past prompts into the field, by arrow keys or by search, and keeps the user's draft. */
export class HistoryBrowser {
  readonly #field: TextField;
  readonly #history: PromptHistory;
  /** Which entry the field holds; -1 is the draft. */
  #index = -1;
  #draft = '';
  #search: { query: string; isFound: boolean } | undefined;

  constructor(field: TextField, history: PromptHistory) {
    this.#field = field;
    this.#history = history;
  }

  /** The row that shows a search, while there is one. */
  get searchRow(): string | undefined {
    if (!this.#search) return undefined;
    const hint = this.#search.isFound
      ? style.muted('Ctrl+R older · Enter accept · Esc cancel')
      : style.warning('no match');
    return `  ${style.muted('Search history:')} ${style.accent(safeText(this.#search.query))}  ${hint}`;
  }

  reset(): void {
    this.#index = -1;
  }

  /** Returns true if the field now holds a past prompt. */
  step(direction: 1 | -1): boolean {
    const index = this.#index - direction;
    if (index >= -1 && index < this.#history.entries.length) this.#show(index);
    return this.#index >= 0;
  }

  /** Starts or continues a search. Returns false if the key should go to the field. */
  search({ name, text }: Keypress): boolean {
    const query = this.#search?.query;
    if (query === undefined) {
      if (name === 'ctrl+r') this.#search = { query: '', isFound: true };
      return name === 'ctrl+r';
    }
    if (name === 'ctrl+r') this.#find(query, this.#index + 1);
    else if (text) this.#find(query + text, 0);
    else if (name === 'backspace') this.#find([...query].slice(0, -1).join(''), 0);
    else {
      const isCancelled = ['escape', 'ctrl+c', 'ctrl+g'].includes(name);
      if (isCancelled) this.#show(-1);
      this.#search = undefined;
      return isCancelled || name === 'enter';
    }
    return true;
  }

  #find(query: string, from: number): void {
    const lowered = query.toLowerCase();
    const index = this.#history.entries.findIndex((entry, at) => at >= from && entry.toLowerCase().includes(lowered));
    this.#search = { query, isFound: index >= 0 };
    if (index >= 0) this.#show(index);
  }

  #show(index: number): void {
    if (this.#index === -1) this.#draft = this.#field.value;
    this.#index = index;
    this.#field.set(this.#history.entries[index] ?? this.#draft);
  }
}
