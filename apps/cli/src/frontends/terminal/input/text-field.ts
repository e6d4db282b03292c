import { safeText } from '@helve/ui';
import { promptMentions } from '../../../agent/attachments/mentions.ts';
import { directionOf, type Keypress } from '../screen/keys.ts';
import { CURSOR, type Size } from '../screen/painter.ts';
import { DELETES, KILLS, left, MOVES, type Motion, right } from './motions.ts';
import { Pastes } from './pastes.ts';
import { positionInAdjacentRow, rowOf, wrapText } from './wrapping.ts';

/** A paste that exceeds either limit is collapsed to a label. */
const MAX_PASTE_LINES = 8;
const MAX_PASTE_LENGTH = 800;
/** A recalled prompt should stay editable, so it is collapsed only if it would be slow to wrap. */
const MAX_RECALLED_LENGTH = 8000;
const UNDO_DEPTH = 100;
const NEW_LINE_KEYS = ['ctrl+j', 'alt+enter', 'shift+enter'];

/** A multi-line text field with the readline keys. */
export class TextField {
  #text = '';
  #cursor = 0;
  #columns = 80;
  #pastes = new Pastes();
  /** The mentions that came in by a paste, the history or the external editor. */
  #untypedMentions = new Set<string>();
  #killed = '';
  #previousKey = '';
  #undo: { text: string; cursor: number }[] = [];

  /** The text as displayed, with a label in place of each large paste. */
  get text(): string {
    return this.#text;
  }

  /** The text with its pastes expanded. */
  get value(): string {
    return this.#pastes.expand(this.#text);
  }

  get beforeCursor(): string {
    return this.#text.slice(0, this.#cursor);
  }

  /** The `@` mentions that the user typed or completed. */
  get typedMentions(): string[] {
    const untyped = [...this.#untypedMentions];
    return promptMentions(this.#text).filter(
      (mention) => !untyped.some((each) => mention.startsWith(each) || each.startsWith(mention)),
    );
  }

  set(value: string): void {
    this.#markUntyped(value);
    this.#splice(0, this.#text.length, value.length > MAX_RECALLED_LENGTH ? this.#pastes.labelFor(value) : value);
  }

  /** Replaces the last `length` units before the cursor. */
  complete(length: number, text: string): void {
    this.#splice(this.#cursor - length, this.#cursor, text);
  }

  /** Returns the value and resets the field. */
  take(): string {
    const { value } = this;
    this.set('');
    this.#pastes = new Pastes();
    this.#untypedMentions.clear();
    this.#undo = [];
    return value;
  }

  /** Returns false if the key was not used, such as Up on the first row. */
  press(key: Keypress): boolean {
    const { name, text } = key;
    const [move, remove, kill, step] = [MOVES[name], DELETES[name], KILLS[name], directionOf(key)];
    const previousKey = this.#previousKey;
    this.#previousKey = name;
    if (name === 'paste' || name === 'ctrl+y') this.#markUntyped(text || this.#killed);
    if (name === 'text' || name === 'paste') this.#insert(text, name === previousKey && /^\S$/u.test(text));
    else if (NEW_LINE_KEYS.includes(name)) this.#insert('\n');
    else if (name === 'enter' && this.beforeCursor.endsWith('\\')) this.complete(1, '\n');
    else if (name === 'ctrl+y') this.#insert(this.#killed);
    else if (name === 'ctrl+_') this.#undoLastEdit();
    else if (name === 'ctrl+t') this.#transpose();
    else if (move) this.#cursor = this.#positionAfter(move);
    else if (remove) this.#cut(remove);
    else if (kill) this.#kill(kill, previousKey in KILLS);
    else if (step) return this.#moveRow(step);
    else return false;
    return true;
  }

  /** The rows around the cursor, with the cursor marked. */
  rows({ columns, rows }: Size): string[] {
    this.#columns = columns - 1;
    const spans = wrapText(this.#text, this.#columns);
    const current = rowOf(spans, this.#cursor);
    const first = Math.max(0, Math.min(current - (rows >> 1), spans.length - rows));
    const show = (start: number, end: number): string => safeText(this.#text.slice(start, end));
    return spans
      .slice(first, first + rows)
      .map(({ start, end }, at) =>
        first + at === current ? show(start, this.#cursor) + CURSOR + show(this.#cursor, end) : show(start, end),
      );
  }

  #markUntyped(text: string): void {
    for (const mention of promptMentions(text)) this.#untypedMentions.add(mention);
  }

  #insert(text: string, continuesWord = false): void {
    const isLarge = text.length > MAX_PASTE_LENGTH || text.split('\n').length > MAX_PASTE_LINES;
    this.#splice(this.#cursor, this.#cursor, isLarge ? this.#pastes.labelFor(text) : text);
    if (continuesWord && this.#undo.length > 1) this.#undo.pop();
  }

  #splice(start: number, end: number, text: string): void {
    this.#undo = [...this.#undo.slice(-UNDO_DEPTH), { text: this.#text, cursor: this.#cursor }];
    this.#text = this.#text.slice(0, start) + text + this.#text.slice(end);
    this.#cursor = start + text.length;
  }

  #undoLastEdit(): void {
    const earlier = this.#undo.pop();
    if (earlier) [this.#text, this.#cursor] = [earlier.text, earlier.cursor];
  }

  #positionAfter(motion: Motion): number {
    const position = motion(this.#text, this.#cursor);
    return this.#pastes.moveOutOfLabel(this.#text, position, position < this.#cursor ? 'start' : 'end');
  }

  #cut(motion: Motion): string {
    const reached = this.#positionAfter(motion);
    const removed = this.#text.substring(this.#cursor, reached);
    this.#splice(Math.min(this.#cursor, reached), Math.max(this.#cursor, reached), '');
    return removed;
  }

  #kill(motion: Motion, joinsPrevious: boolean): void {
    const from = this.#cursor;
    const kept = joinsPrevious ? this.#killed : '';
    const removed = this.#pastes.expand(this.#cut(motion));
    if (removed) this.#killed = this.#cursor < from ? removed + kept : kept + removed;
  }

  #transpose(): void {
    if (this.#cursor === 0) return;
    this.#cursor = this.#positionAfter(right);
    const second = this.#cut(left);
    const first = this.#cut(left);
    this.complete(0, second + first);
  }

  #moveRow(step: 1 | -1): boolean {
    const position = positionInAdjacentRow(this.#text, this.#cursor, this.#columns, step);
    if (position !== undefined) this.#cursor = this.#positionAfter(() => position);
    return position !== undefined;
  }
}
