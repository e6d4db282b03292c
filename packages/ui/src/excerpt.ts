import { style } from './style.ts';
import { count } from './text.ts';

/** In a brief view, lines are cut to this length first, so that a minified file is not slow to draw. */
export const BRIEF_LINE_LENGTH = 1000;

export const linesOf = (text: string): string[] => (text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/));

export const omittedLinesRow = (lines: number, which: 'more' | 'earlier' = 'more'): string =>
  style.muted(`… ${count(lines, `${which} line`)}`);
