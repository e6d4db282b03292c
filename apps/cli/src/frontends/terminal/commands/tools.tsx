import { messageOf } from '@helve/core';
import { summaryOf } from '../../../tools.ts';
import { DefinitionList } from '../DefinitionList.tsx';
import type { CommandContext } from './command.ts';

const runTool = ({ agent, showEvents }: CommandContext, name: string, input: unknown): Promise<void> =>
  showEvents((controls) => agent.runTool(name, input, controls));

export function callTool(context: CommandContext, argument: string): Promise<void> {
  const [name = ''] = argument.split(/\s/, 1);
  return runTool(context, name, parseInput(argument.slice(name.length).trim() || '{}'));
}

export function showJobs(context: CommandContext, argument: string): Promise<void> {
  const [, stop, id] = /^(stop\b\s*)?(.+)?$/s.exec(argument) ?? [];
  return runTool(context, 'Job', argument ? { action: stop ? 'stop' : 'read', id } : { action: 'list' });
}

export function showTools({ agent, transcript }: CommandContext): void {
  transcript.show(<DefinitionList entries={agent.tools.map((tool) => [tool.name, summaryOf(tool)])} />);
}

function parseInput(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new Error(`${messageOf(error)}. Write the input as JSON, as in /tool Read {"file_path": "README.md"}`);
  }
}
