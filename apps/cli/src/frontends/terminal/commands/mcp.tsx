import { messageOf } from '@helve/core';
import { Prose } from '@helve/ui';
import type { CommandContext } from './command.ts';

export const MCP_ACTIONS = ['login', 'logout', 'reconnect'];
const NO_SERVERS = 'No MCP servers. Add one with `helve mcp add`, or pass --mcp-config FILE.';

/** An action continues in the background, because a login waits for the browser. */
export function manageServers({ agent, transcript }: CommandContext, argument: string): void {
  const show = (text: string): void => transcript.show(<Prose text={text} />);
  const report = (): void => show(agent.mcpReport().join('\n') || NO_SERVERS);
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
