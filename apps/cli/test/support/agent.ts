import { createWorkspace, startModelServer } from '@helve/testkit';
import { openAgent } from '../../src/agent/agent.ts';
import { ConversationStore } from '../../src/agent/conversation/store.ts';
import { Notices } from '../../src/agent/notices.ts';
import { builtInTools } from '../../src/tools.ts';
import { providersAt } from './providers.ts';

/** The agent as a front end has it, in this process. `replies` are given in order, and then "Done.", unless there is `respond`. */
export async function createAgent({ respond, ...options } = {}) {
  const workspace = createWorkspace({ files: { 'sub/a.txt': 'a\n' } });
  const [requests, replies] = [[], []];
  const server = await startModelServer({
    respond(exchange) {
      requests.push(exchange.request);
      if (respond) return respond(exchange);
      exchange.reply(exchange.request.tools ? (replies.shift() ?? 'Done.') : 'The summary.');
    },
  });
  const store = new ConversationStore(workspace.dir, workspace.home, () => {});
  const agent = openAgent({
    workspace: workspace.dir,
    dataFolder: workspace.home,
    env: workspace.env,
    notices: new Notices(),
    tools: builtInTools(),
    permissions: { allow: ['Bash', 'Edit'] },
    sandbox: { mode: 'off' },
    providers: providersAt(server),
    ...options,
  });
  return {
    agent,
    store,
    workspace,
    server,
    replies,
    send: (prompt) => Array.fromAsync(agent.send(prompt)),
    compact: (focus) => Array.fromAsync(agent.compact(focus)),
    sent: (place = -1) => JSON.stringify(requests.at(place)),
    async [Symbol.asyncDispose]() {
      await agent.close();
      server.close();
      workspace.remove();
    },
  };
}
