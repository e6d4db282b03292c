import { PERMISSION_MODES } from '@helve/policy';
import { SKILL_PREFIX } from '../../../agent/skills/skills.ts';
import type { Agent } from '../../../agent/types.ts';
import { singleRow } from '../format.ts';
import type { ListedCommand, SlashCommand } from './command.ts';
import { clear, resume, showCost } from './conversation.ts';
import { showHelp } from './help.ts';
import { MCP_ACTIONS, manageServers } from './mcp.ts';
import { changeEffort, changeModel, EFFORT_CHOICES } from './model.ts';
import { showPermissions } from './permissions.ts';
import { review, showDiff } from './review.tsx';
import { rewind } from './rewind.ts';
import { runShell } from './shell.ts';
import { callTool, showJobs, showTools } from './tools.ts';
import { redo, undo } from './undo.ts';

const WIDTH = { hint: 24, summary: 100 };

const COMMANDS: readonly SlashCommand[] = [
  {
    name: 'help',
    summary: 'Show commands and keys',
    skipsQueue: true,
    run: (context) => showHelp(context, allCommands(context.agent)),
  },
  { name: 'run', argument: 'COMMAND', summary: 'Run a shell command; so does !COMMAND', run: runShell },
  {
    name: 'tool',
    argument: 'NAME [JSON]',
    summary: 'Call a tool yourself',
    choices: ({ tools }) => tools.map(({ name }) => name),
    run: callTool,
  },
  { name: 'tools', summary: 'List the tools', skipsQueue: true, run: showTools },
  {
    name: 'mcp',
    argument: '[ACTION NAME]',
    summary: 'List the MCP servers, or login, logout or reconnect',
    skipsQueue: true,
    choices: () => MCP_ACTIONS,
    run: manageServers,
  },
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
  {
    name: 'review',
    argument: '[all]',
    summary: 'Keep or revert changes, hunk by hunk',
    choices: () => ['all'],
    run: review,
  },
  { name: 'diff', argument: '[PATH]', summary: 'Show what this conversation changed', run: showDiff },
  { name: 'rewind', summary: 'Go back to before an earlier request', run: rewind },
  { name: 'undo', argument: '[--dry-run|--force|--rest]', summary: 'Undo the last turn’s changes', run: undo },
  { name: 'redo', argument: '[--dry-run|--force]', summary: 'Reverse the last undo or revert', run: redo },
  { name: 'exit', summary: 'Exit Helve', skipsQueue: true, run: ({ exit }) => exit() },
];

export const findCommand = (name: string): SlashCommand | undefined =>
  COMMANDS.find((command) => command.name === name);

/** The terminal's own commands, then those that the agent expands. A project's file must not take over `/undo`. */
export function allCommands({ commands }: Agent): ListedCommand[] {
  const expanded = commands.map(({ name, description, argumentHint }) => ({
    name: findCommand(name) ? `${SKILL_PREFIX}${name}` : name,
    argument: argumentHint && singleRow(argumentHint, WIDTH.hint),
    summary: singleRow(description, WIDTH.summary),
  }));
  return [...COMMANDS, ...expanded];
}

/** As `parseCommand`, but a command that the agent expands is a message too. */
export function parseTerminalCommand(text: string, { commands }: Agent): ReturnType<typeof parseCommand> {
  const typed = parseCommand(text);
  if (!typed || findCommand(typed.name)) return typed;
  return commands.some(({ name }) => [name, `${SKILL_PREFIX}${name}`].includes(typed.name)) ? undefined : typed;
}

export const nameClashes = ({ commands }: Agent): string[] =>
  commands
    .filter(({ name }) => findCommand(name))
    .map(({ name }) => `/${name} is built in, so the skill or command of that name is /${SKILL_PREFIX}${name}.`);

/** Returns undefined for a message to the model, including one that starts with a path such as `/usr/bin/env`. */
export function parseCommand(text: string): { name: string; argument: string } | undefined {
  const [, name, argument = ''] = /^\/([\p{L}\p{N}_:-]+)(?:\s+(.*))?$/su.exec(text.replace(/^!/, '/run ')) ?? [];
  return name === undefined ? undefined : { name, argument };
}
