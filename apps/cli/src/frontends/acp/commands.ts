import type { AvailableCommand } from '@agentclientprotocol/sdk';
import type { AgentEvent } from '../../agent/events.ts';
import { SKILL_PREFIX } from '../../agent/skills/skills.ts';
import type { Agent, TurnOptions } from '../../agent/types.ts';
import { runRedo, runUndo } from '../undo.ts';
import { describeServers } from '../wording.ts';
import { plainContent } from './content.ts';
import type { Editor } from './editor.ts';

interface CommandContext {
  agent: Agent;
  editor: Editor;
  controls: TurnOptions & { signal: AbortSignal };
}

/** The text to show, or the events of a turn. */
type Output = string | AsyncIterable<AgentEvent>;

interface Command extends AvailableCommand {
  run(context: CommandContext, argument: string): Output | Promise<Output>;
}

/** An editor has its own ways to start, resume and review a conversation, so those commands are not here. */
const COMMANDS: readonly Command[] = [
  {
    name: 'compact',
    description: 'Summarise the conversation to make room',
    input: { hint: 'what to focus on' },
    run: ({ agent, controls }, focus) => agent.compact(focus, controls),
  },
  {
    name: 'undo',
    description: 'Undo the last turn’s changes',
    input: { hint: '--dry-run, --force, --rest' },
    run: undo,
  },
  {
    name: 'redo',
    description: 'Reverse the last undo',
    input: { hint: '--dry-run, --force' },
    run: async ({ agent }, argument) => (await runRedo(agent, argument)).message,
  },
  { name: 'model', description: 'Show or change the model', input: { hint: 'name' }, run: changeModel },
  {
    name: 'mcp',
    description: 'List the MCP servers',
    run: ({ agent }) => describeServers(agent.mcpReport()),
  },
];

const findCommand = (name: string | undefined): Command | undefined => COMMANDS.find((each) => each.name === name);

/** Helve's own commands, then those that the agent expands. A project's file must not take over `/undo`. */
export function availableCommands({ commands }: Agent): AvailableCommand[] {
  return [
    ...COMMANDS.map(({ run: _, ...command }) => command),
    ...commands.map(({ name, description, argumentHint }) => ({
      name: findCommand(name) ? `${SKILL_PREFIX}${name}` : name,
      description,
      input: argumentHint ? { hint: argumentHint } : undefined,
    })),
  ];
}

/** Returns undefined if the prompt is not one of Helve's own commands. */
export async function runCommand(prompt: string, context: CommandContext): Promise<Output | undefined> {
  const [, name, argument = ''] = /^\/(\S+)(.*)$/s.exec(prompt) ?? [];
  return findCommand(name)?.run(context, argument.trim());
}

async function changeModel({ agent }: CommandContext, name: string): Promise<string> {
  if (name) await agent.setModel(name);
  const { model, connectionAdvice = '' } = agent.status();
  return `The model is ${model}.\n${connectionAdvice}`;
}

async function undo({ agent, editor, controls }: CommandContext, argument: string): Promise<string> {
  const result = await runUndo(agent, argument, (files) => chooseFilesToKeep(editor, files, controls.signal));
  return result?.message ?? 'Nothing was undone.';
}

/** Returns undefined if the user cancels. */
async function chooseFilesToKeep(editor: Editor, files: string[], signal: AbortSignal): Promise<string[] | undefined> {
  const why = 'These changed while a command ran that did not name them, so the changes may be yours:';
  const chosen = await editor.choose(
    { title: 'Undo these files too?', content: plainContent([why, ...files].join('\n')) },
    [
      { name: 'Keep them, and undo the rest', kind: 'allow_once', value: files },
      { name: 'Undo them too', kind: 'allow_once', value: [] },
      { name: 'Undo nothing', kind: 'reject_once', value: undefined },
    ],
    signal,
  );
  return chosen?.value;
}
