import { style } from './style.ts';
import { count } from './text.ts';

/** A line shown in brief is cut here first, so that a minified file costs no more than any other. */
export const BRIEF_LINE_LENGTH = 1000;

export const linesOf = (text: string): string[] => (text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/));

export const omission = (lines: number, which: 'more' | 'earlier' = 'more'): string =>
  style.muted(`… ${count(lines, `${which} line`)}`);
