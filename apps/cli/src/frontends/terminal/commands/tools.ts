import { summaryOf } from '../../../tools.ts';
import { parseToolInput } from '../../tool-input.ts';
import type { CommandContext } from './command.ts';

const EXAMPLE = '/tool Read {"file_path": "README.md"}';

const runTool = ({ agent, showEvents }: CommandContext, name: string, input: unknown): Promise<void> =>
  showEvents((controls) => agent.runTool(name, input, controls));

export function callTool(context: CommandContext, argument: string): Promise<void> {
  const [name = ''] = argument.split(/\s/, 1);
  return runTool(context, name, parseToolInput(argument.slice(name.length).trim() || '{}', EXAMPLE));
}

export function showJobs(context: CommandContext, argument: string): Promise<void> {
  const [, stop, id] = /^(stop\b\s*)?(.+)?$/s.exec(argument) ?? [];
  return runTool(context, 'Job', argument ? { action: stop ? 'stop' : 'read', id } : { action: 'list' });
}

export function showTools({ agent, transcript }: CommandContext): void {
  transcript.showDefinitions(agent.tools.map((tool) => [tool.name, summaryOf(tool)]));
}
