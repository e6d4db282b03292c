import { stripVTControlCharacters } from 'node:util';
import { firstChars } from '@helve/core';

const MAX_LINE_LENGTH = 1000;

/** Makes text from a server safe to print on one line. */
export const toSafeLine = (text: string): string =>
  firstChars(stripVTControlCharacters(text), MAX_LINE_LENGTH)
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
    .trim();
