// Formats commands for messages.

import type { ShellCommand } from './command/types.ts';
import { literalPattern } from './rules/command-pattern.ts';

const MAX_DISPLAY_LENGTH = 100;

/** Shortens text to one line without control characters, and puts it between backticks. */
export function inlineCode(text: string): string {
  const characters = [...text.slice(0, 4 * MAX_DISPLAY_LENGTH).replace(/[\p{Cc}\p{Cf}]+/gu, ' ')];
  return `\`${characters.slice(0, MAX_DISPLAY_LENGTH).join('')}${characters.length > MAX_DISPLAY_LENGTH ? '…' : ''}\``;
}

export const displayCommand = ({ args }: ShellCommand): string =>
  inlineCode(
    args
      .slice(0, MAX_DISPLAY_LENGTH)
      .map((arg) => (arg.computed || arg.matches ? arg.text : literalPattern([arg.text])))
      .join(' '),
  );
