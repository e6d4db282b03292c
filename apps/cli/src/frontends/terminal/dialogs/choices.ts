import { safeText, style } from '@helve/ui';
import { hangingIndent, truncateRow, wrap } from '@helve/ui/internal';
import { TextField } from '../input/text-field.ts';
import { directionOf, type Keypress } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';

export interface Choice {
  label: string;
  description?: string;
  /** Shown on its own line, under the label. */
  detail?: string;
  /** A letter that chooses it, in addition to its number. */
  shortcut?: string;
  /** If set, the choice has a text field, and this is shown while the field is empty. */
  placeholder?: string;
  /** The choice can be checked, and Enter submits all the checked choices. */
  isCheckbox?: boolean;
  /** `text` is what was typed in its field; `checked` are the labels that were checked. */
  choose(answer: { text: string; checked: string[] }): void;
}

const FIELD_ROWS = 3;

/** A numbered list to choose from. A choice with a text field takes typing while it is selected. */
export class Choices {
  readonly #choices: readonly Choice[];
  readonly #field = new TextField();
  readonly #checked = new Set<Choice>();
  #selected: number;

  constructor(choices: readonly Choice[], selected = 0) {
    this.#choices = choices;
    this.#selected = selected;
  }

  press(key: Keypress, mayBeTyping: boolean): boolean {
    const current = this.#choices[this.#selected];
    if (!current) return false;
    if (current.placeholder !== undefined && this.#field.press(key)) return true;
    const step = key.name === 'tab' ? 1 : directionOf(key);
    if (step) this.#selected = (this.#selected + step + this.#choices.length) % this.#choices.length;
    else if (key.name === 'enter') this.#choose(current);
    else if (key.text === ' ' && current.isCheckbox) this.#toggle(current);
    else return key.name === 'text' && !mayBeTyping && this.#jump(key.text);
    return true;
  }

  /** If the choices do not all fit, the selected one stays visible and the last row shows its position. */
  rows({ columns, rows }: Size, acceptsKeys: boolean): string[] {
    const blocks = this.#choices.map((choice, index) => this.#rowsOf(choice, index, columns, acceptsKeys));
    const all = blocks.flat();
    if (all.length <= rows) return all;
    const height = Math.max(1, rows - 1);
    const start = blocks.slice(0, this.#selected).flat().length;
    const end = start + (blocks[this.#selected]?.length ?? 0);
    const first = Math.min(start, Math.max(0, end - height));
    const place = style.accent(`  ↑/↓ ${this.#selected + 1} of ${this.#choices.length}`);
    return [...all.slice(first, first + height), place].slice(0, rows);
  }

  #jump(character: string): boolean {
    const index = this.#choices.findIndex(({ shortcut }, at) => character === shortcut || character === `${at + 1}`);
    const choice = this.#choices[index];
    if (!choice) return false;
    this.#selected = index;
    if (choice.isCheckbox) this.#toggle(choice);
    else if (choice.placeholder === undefined) this.#choose(choice);
    return true;
  }

  #toggle(choice: Choice): void {
    if (!this.#checked.delete(choice)) this.#checked.add(choice);
  }

  #choose(choice: Choice): void {
    const checked = this.#choices.filter((each) => this.#checked.has(each)).map(({ label }) => label);
    choice.choose({ text: this.#field.value.trim(), checked });
  }

  #rowsOf(choice: Choice, index: number, columns: number, acceptsKeys: boolean): string[] {
    const isCurrent = acceptsKeys && index === this.#selected;
    const box = choice.isCheckbox ? (this.#checked.has(choice) ? '[x] ' : '[ ] ') : '';
    const number = String(index + 1).padStart(String(this.#choices.length).length);
    const room = columns - number.length - box.length - 3;
    const label = safeText(choice.label);
    const description = choice.description ? style.muted(`  ${safeText(choice.description)}`) : '';
    const text =
      (isCurrent ? style.accent(style.strong(label)) : acceptsKeys ? label : style.muted(label)) + description;
    const rows = wrap(text.replaceAll('\n', ' '), room);
    if (choice.detail) rows.push(...wrap(style.muted(safeText(choice.detail)), room));
    if (isCurrent && choice.placeholder !== undefined) {
      const field = this.#field.rows({ columns: room, rows: FIELD_ROWS });
      rows.push(...(this.#field.text ? field : [field[0] + style.muted(truncateRow(choice.placeholder, room))]));
    }
    return hangingIndent(`${isCurrent ? style.accent('❯') : ' '} ${style.muted(number)} ${box}`, rows);
  }
}
