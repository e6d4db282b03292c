import { createWorkspace, startModelServer, toolUse } from '@helve/testkit';
import { openAgent } from '../../src/agent/agent.ts';
import { Notices } from '../../src/agent/notices.ts';
import { loadSetup } from '../../src/setup/definitions/load.ts';
import { builtInTools } from '../../src/tools.ts';
import { providersAt } from './providers.ts';

const LOCATION_VARIABLES = ['HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'CLAUDE_CONFIG_DIR'];

/** A project whose set-up is loaded into an agent in this process. Paths under `../home` are the user's own. */
export async function createSetup(files, { permissions = {}, trust = false } = {}) {
  const workspace = createWorkspace({ files });
  const [requests, replies, notices] = [[], [], []];
  const server = await startModelServer({
    respond(exchange) {
      requests.push(exchange.request);
      exchange.reply(exchange.request.tools ? (replies.shift() ?? 'Done.') : 'The summary.');
    },
  });

  async function load(flags) {
    const saved = LOCATION_VARIABLES.map((name) => [name, process.env[name]]);
    for (const name of LOCATION_VARIABLES) delete process.env[name];
    process.env.HOME = workspace.home;
    process.env.XDG_CONFIG_HOME = `${workspace.home}/.config`;
    process.env.XDG_DATA_HOME = `${workspace.home}/.local/share`;
    try {
      return await loadSetup({ workspace: workspace.dir, flags, onProblem: (text) => notices.push(text) });
    } finally {
      for (const [name, value] of saved) {
        if (value === undefined) delete process.env[name];
        else process.env[name] = value;
      }
    }
  }

  const setup = {
    workspace,
    requests,
    serverUrl: server.url,
    /** Starts the agent again, as a new run of Helve would. */
    async restart(flags = {}) {
      await setup.agent?.close();
      notices.length = 0;
      setup.definitions = (await load(flags)).definitions;
      setup.agent = openAgent({
        ...setup.definitions,
        workspace: workspace.dir,
        dataFolder: `${workspace.home}/.local/share/helve`,
        env: workspace.env,
        notices: new Notices(),
        tools: builtInTools(),
        permissions,
        sandbox: { mode: 'off' },
        providers: providersAt(server),
      });
      setup.agent.onNotice((text) => notices.push(text));
    },
    async resume() {
      const { conversationId } = setup.agent.status();
      await setup.restart();
      setup.agent.resume(conversationId);
    },
    /** Runs a turn in which the model makes these calls, one after another. Returns every call's result. */
    async send(prompt, ...calls) {
      replies.push(...calls.map(([name, input]) => [toolUse(name, input)]));
      const events = await Array.fromAsync(setup.agent.send(prompt));
      setup.end = events.at(-1);
      return events.flatMap(({ type, result }) => (type === 'result' ? result : []));
    },
    system: () => requests.at(-1).system[0].text,
    /** The text blocks of the last request's messages. */
    messages: () =>
      requests
        .at(-1)
        .messages.flatMap(({ content }) => content.flatMap(({ text }) => text ?? []))
        .join('\n'),
    notices: () => notices.join('\n'),
    async [Symbol.asyncDispose]() {
      await setup.agent.close();
      server.close();
      workspace.remove();
    },
  };
  await setup.restart({ trust });
  return setup;
}
