import { PERMISSION_MODES } from '@helve/policy';
import type { SlashCommand } from './command.ts';
import { clear, resume, showCost } from './conversation.tsx';
import { showHelp } from './help.tsx';
import { changeEffort, changeModel, EFFORT_CHOICES } from './model.ts';
import { showPermissions } from './permissions.tsx';
import { runShell } from './shell.ts';
import { callTool, showJobs, showServers, showTools } from './tools.tsx';
import { showDiff, undoCommand } from './undo.tsx';

export const COMMANDS: readonly SlashCommand[] = [
  { name: 'help', summary: 'Show commands and keys', skipsQueue: true, run: (context) => showHelp(context, COMMANDS) },
  { name: 'run', argument: 'COMMAND', summary: 'Run a shell command; so does !COMMAND', run: runShell },
  {
    name: 'tool',
    argument: 'NAME [JSON]',
    summary: 'Call a tool yourself',
    choices: ({ tools }) => tools.map(({ name }) => name),
    run: callTool,
  },
  { name: 'tools', summary: 'List the tools', skipsQueue: true, run: showTools },
  { name: 'mcp', summary: 'List the MCP servers', skipsQueue: true, run: showServers },
  { name: 'jobs', argument: '[[stop] ID]', summary: 'List, read or stop background jobs', run: showJobs },
  { name: 'model', argument: '[NAME]', summary: 'Choose the model', run: changeModel },
  {
    name: 'effort',
    argument: '[LEVEL]',
    summary: 'Choose how hard the model thinks',
    choices: () => EFFORT_CHOICES,
    run: changeEffort,
  },
  {
    name: 'permissions',
    argument: '[MODE]',
    summary: 'Show the rules, or change the mode',
    skipsQueue: true,
    choices: () => PERMISSION_MODES,
    run: showPermissions,
  },
  { name: 'cost', summary: 'Show tokens and cost', skipsQueue: true, run: showCost },
  {
    name: 'compact',
    argument: '[FOCUS]',
    summary: 'Summarise the conversation to make room',
    run: ({ agent, showEvents }, focus) => showEvents((controls) => agent.compact(focus, controls)),
  },
  { name: 'clear', summary: 'Start a new conversation', run: clear },
  { name: 'resume', argument: '[ID]', summary: 'Go back to a conversation', run: resume },
  { name: 'undo', argument: '[--force|--rest]', summary: 'Undo the last turn’s changes', run: undoCommand('undo') },
  { name: 'redo', argument: '[--force]', summary: 'Reverse the last undo', run: undoCommand('redo') },
  { name: 'diff', summary: 'Show what this conversation changed', run: showDiff },
  { name: 'exit', summary: 'Exit Helve', skipsQueue: true, run: ({ exit }) => exit() },
];

export const findCommand = (name: string): SlashCommand | undefined =>
  COMMANDS.find((command) => command.name === name);

/** Returns undefined for a message to the model, including one that starts with a path such as `/usr/bin/env`. */
export function parseCommand(text: string): { name: string; argument: string } | undefined {
  const [, name, argument = ''] = /^\/([\w-]+)(?:\s+(.*))?$/s.exec(text.replace(/^!/, '/run ')) ?? [];
  return name === undefined ? undefined : { name, argument };
}
