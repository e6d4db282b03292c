import { count } from '@helve/ui';

const LABEL = /\[Paste \d+: [\d,]+ \w+\]/g;

/** Stores large pastes. The input shows a short label for each, which is edited as a single character. */
export class Pastes {
  readonly #byLabel = new Map<string, string>();

  labelFor(text: string): string {
    const lines = text.trimEnd().split('\n').length;
    const size = lines > 1 ? count(lines, 'line') : count(text.length, 'character');
    const label = `[Paste ${this.#byLabel.size + 1}: ${size}]`;
    this.#byLabel.set(label, text);
    return label;
  }

  expand(text: string): string {
    return text.replace(LABEL, (label) => this.#byLabel.get(label) ?? label);
  }

  /** Moves a position that is inside a label to the label's start or end. */
  moveOutOfLabel(text: string, position: number, side: 'start' | 'end'): number {
    for (const { 0: label, index } of text.matchAll(LABEL)) {
      const isInside = index < position && position < index + label.length && this.#byLabel.has(label);
      if (isInside) return side === 'start' ? index : index + label.length;
    }
    return position;
  }
}
