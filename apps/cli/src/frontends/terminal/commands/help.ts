import type { CommandContext, ListedCommand } from './command.ts';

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
  const listed = commands.map(({ name, argument = '', summary }) => [`/${name} ${argument}`, summary] as const);
  transcript.showDefinitions([...listed, ['', ''], ...KEYS]);
}
