import type { CommandContext, ListedCommand } from './command.ts';

/** With hundreds of skills, a full list would push the built-in commands far off the screen. */
const MAX_LISTED = 50;

const KEYS = [
  ['Enter', 'Send; during a turn, steer'],
  ['Ctrl+J, \\ Enter', 'New line'],
  ['↑ ↓, Ctrl+R', 'Go through history; search it'],
  ['Tab', 'Complete a /command or an @path'],
  ['Ctrl+V', 'Paste an image'],
  ['Ctrl+G', 'Write the message in $EDITOR'],
  ['Shift+Tab', 'Change the mode'],
  ['Ctrl+O', 'Show recent calls in full'],
  ['Esc', 'Interrupt'],
  ['Esc Esc', 'Rewind, if the input is empty'],
  ['Ctrl+C', 'Clear the input, then exit'],
] as const;

export function showHelp({ transcript }: CommandContext, commands: readonly ListedCommand[]): void {
  const listed = commands
    .slice(0, MAX_LISTED)
    .map(({ name, argument = '', summary }): [string, string] => [`/${name} ${argument}`, summary]);
  if (commands.length > MAX_LISTED)
    listed.push([`… ${commands.length - MAX_LISTED} more`, 'Type / and any word of a name to find one']);
  transcript.showDefinitions([...listed, ['', ''], ...KEYS]);
}
