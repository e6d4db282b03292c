import { messageOf } from '@helve/core';
import { describeServers } from '../../wording.ts';
import type { CommandContext } from './command.ts';

export const MCP_ACTIONS = ['login', 'logout', 'reconnect'];

/** An action continues in the background, because a login waits for the browser. */
export function manageServers({ agent, transcript }: CommandContext, argument: string): void {
  const show = (text: string): void => transcript.showText(text);
  const report = (): void => show(describeServers(agent.mcpReport()));
  const { mcp } = agent;
  if (!mcp || !argument) {
    report();
    return;
  }
  const [, action = '', name = ''] = /^(\S+)\s+(.+)$/.exec(argument.trim()) ?? [];
  if (!MCP_ACTIONS.includes(action)) throw new Error('Write /mcp login NAME, /mcp logout NAME or /mcp reconnect NAME.');
  const done =
    action === 'login'
      ? mcp.logIn(name, (url) => show(`Log in to ${name} in your browser. If it does not open, go to:\n${url}`))
      : mcp[action === 'logout' ? 'logOut' : 'reconnect'](name);
  done.then(report, (error) => show(messageOf(error)));
}
