import { charactersOf } from './wrapping.ts';

/** Returns the position that a key moves the cursor to. */
export type Motion = (text: string, cursor: number) => number;

const WORD = /[\p{L}\p{M}\p{N}_]/u;
const NOT_SPACE = /\S/;

export const left: Motion = (text, cursor) => charactersOf(text).containing(cursor - 1)?.index ?? 0;
export const right: Motion = (text, cursor) => cursor + (charactersOf(text).containing(cursor)?.segment.length ?? 0);
const lineStart: Motion = (text, cursor) => text.slice(0, cursor).lastIndexOf('\n') + 1;
const lineEnd: Motion = (text, cursor) => `${text}\n`.indexOf('\n', cursor);

/** Skips the characters before the next word, and then the word. */
const byWord =
  (step: Motion, word: RegExp): Motion =>
  (text, cursor) => {
    let position = cursor;
    let isInWord = false;
    for (let next = step(text, position); next !== position; next = step(text, position)) {
      const isWord = word.test(text.substring(position, next));
      if (isInWord && !isWord) break;
      [position, isInWord] = [next, isWord];
    }
    return position;
  };

/** Moves to the edge of the line, or across the line break if the cursor is already there. */
const edgeOrLineBreak =
  (edge: Motion, step: Motion): Motion =>
  (text, cursor) =>
    edge(text, cursor) === cursor ? step(text, cursor) : edge(text, cursor);

const wordLeft = byWord(left, WORD);
const wordRight = byWord(right, WORD);

export const MOVES: Record<string, Motion> = {
  left,
  right,
  'ctrl+b': left,
  'ctrl+f': right,
  home: lineStart,
  end: lineEnd,
  'ctrl+a': lineStart,
  'ctrl+e': lineEnd,
  'alt+b': wordLeft,
  'alt+f': wordRight,
  'alt+left': wordLeft,
  'alt+right': wordRight,
  'ctrl+left': wordLeft,
  'ctrl+right': wordRight,
  'alt+<': () => 0,
  'alt+>': (text) => text.length,
};

export const DELETES: Record<string, Motion> = { backspace: left, delete: right, 'ctrl+d': right };

/** Ctrl+Y restores the text that these keys remove. */
export const KILLS: Record<string, Motion> = {
  'ctrl+w': byWord(left, NOT_SPACE),
  'alt+backspace': wordLeft,
  'alt+d': wordRight,
  'ctrl+u': edgeOrLineBreak(lineStart, left),
  'ctrl+k': edgeOrLineBreak(lineEnd, right),
};
