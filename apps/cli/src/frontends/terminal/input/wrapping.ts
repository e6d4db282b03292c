import { widthOf } from '../format.ts';

/** The part of a text that one row of the screen shows. */
interface Span {
  start: number;
  end: number;
}

const segmenter = new Intl.Segmenter();

export const charactersOf = (text: string): Intl.Segments => segmenter.segment(text);

/** Breaks a text into rows, after a space where it can, and never inside a character. */
export function wrapText(text: string, columns: number): Span[] {
  const spans: Span[] = [];
  let start = 0;
  let width = 0;
  let afterSpace = 0;
  for (const { segment, index } of charactersOf(text)) {
    if (segment === '\n') {
      spans.push({ start, end: index });
      [start, width] = [index + 1, 0];
      continue;
    }
    const own = widthOf(segment);
    while (width + own > columns && index > start) {
      const end = afterSpace > start ? afterSpace : index;
      spans.push({ start, end });
      [start, width] = [end, widthOf(text.slice(end, index))];
    }
    width += own;
    if (segment === ' ') afterSpace = index + 1;
  }
  return [...spans, { start, end: text.length }];
}

export const rowOf = (spans: readonly Span[], position: number): number =>
  spans.findLastIndex(({ start }) => start <= position);

/** Returns the position directly above or below, or undefined if there is no such row. */
export function positionInAdjacentRow(
  text: string,
  position: number,
  columns: number,
  step: 1 | -1,
): number | undefined {
  const spans = wrapText(text, columns);
  const row = rowOf(spans, position);
  const target = spans[row + step];
  if (!target) return undefined;
  let room = widthOf(text.slice(spans[row]?.start, position));
  let last = target.start;
  for (const { segment, index } of charactersOf(text.slice(target.start, target.end))) {
    last = target.start + index;
    room -= widthOf(segment);
    if (room < 0) return last;
  }
  // The end of a wrapped row is the start of the next one.
  return spans[row + step + 1]?.start === target.end ? last : target.end;
}
