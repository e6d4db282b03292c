import fs from 'node:fs';
import { messageOf } from '@helve/core';
import { codeOf } from '@helve/system';
import { UserError } from '../agent/errors.ts';

const [STDOUT, STDERR] = [1, 2];

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what must not reach the terminal
const CONTROLS = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)/g;

/** Escapes the characters that would control a terminal or reorder its text. */
const printable = (text: string): string =>
  text.replace(CONTROLS, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);

export function print(text: string): void {
  write(STDOUT, `${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  write(STDOUT, `${JSON.stringify(value).replace(CONTROLS, escaped)}\n`);
}

export function warn(text: string): void {
  write(STDERR, `helve: ${printable(text)}\n`);
}

/** Writes all of it before it returns, so that an exit cuts nothing off and a slow reader slows the agent down. */
function write(descriptor: number, text: string): void {
  let rest = Buffer.from(text);
  while (rest.length) {
    try {
      rest = rest.subarray(fs.writeSync(descriptor, rest));
    } catch (error) {
      if (codeOf(error) === 'EAGAIN') Bun.sleepSync(2);
      else if (descriptor === STDERR) return;
      else throw new UserError(`Stopped, because the output can no longer be written (${messageOf(error)}).`);
    }
  }
}
