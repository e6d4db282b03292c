import * as acp from '@agentclientprotocol/sdk';
import { toolUse } from '@helve/testkit';
import { createProject, HELVE } from './cli.ts';

export const choose =
  (wanted) =>
  ({ options }) => ({
    outcome: {
      outcome: 'selected',
      optionId: options.find(({ kind, name }) => kind === wanted || name.startsWith(wanted)).optionId,
    },
  });

/** `helve acp` in a scratch project, driven by the SDK's client. `replies` are given in order, and then "Done.". */
export async function createEditor({ args = [], capabilities = {}, ...options } = {}) {
  const [requests, replies, updates, asked] = [[], [], [], []];
  const project = await createProject({
    ...options,
    respond(exchange) {
      requests.push(exchange);
      const reply = replies.shift() ?? 'Done.';
      if (typeof reply === 'function') reply(exchange);
      else exchange.reply(reply);
    },
  });
  const { workspace } = project;
  const child = Bun.spawn([...HELVE, 'acp', ...args], {
    cwd: workspace.home,
    env: project.env,
    stdin: 'pipe',
    stderr: 'pipe',
  });
  const [protocol, copy] = child.stdout.tee();
  const ended = Promise.all([child.exited, new Response(copy).text(), child.stderr.text()]);
  const input = new WritableStream({ write: (chunk) => Promise.all([child.stdin.write(chunk), child.stdin.flush()]) });
  const ask = ({ params }) => {
    asked.push(params);
    return editor.decide(params);
  };
  const { agent } = acp
    .client()
    .onRequest('session/request_permission', ask)
    .onRequest('elicitation/create', ask)
    .onNotification(
      'session/update',
      ({ params }) => void updates.push({ ...params.update, session: params.sessionId }),
    )
    .connect(acp.ndJsonStream(input, protocol));

  const editor = {
    workspace,
    agent,
    requests,
    replies,
    updates,
    asked,
    decide: choose('allow_once'),
    introduction: await agent.request('initialize', { protocolVersion: 1, clientCapabilities: capabilities }),
    async open(params) {
      const { sessionId } = await agent.request('session/new', { cwd: workspace.dir, mcpServers: [], ...params });
      return sessionId;
    },
    async prompt(sessionId, prompt) {
      const blocks = [prompt].flat().map((each) => (typeof each === 'string' ? { type: 'text', text: each } : each));
      return (await agent.request('session/prompt', { sessionId, prompt: blocks })).stopReason;
    },
    /** Runs a turn with one call. Returns the call as the editor shows it in the end, and what the model was told. */
    async call(sessionId, name, input) {
      const use = toolUse(name, input);
      replies.push([use]);
      await editor.prompt(sessionId, 'Go.');
      const shown = Object.assign({}, ...updates.filter(({ toolCallId }) => toolCallId === use.id));
      return { ...shown, told: requests.at(-1).results[0].text };
    },
    updatesOf: (type) => updates.filter(({ sessionUpdate }) => sessionUpdate === type),
    said: (type = 'agent_message_chunk') =>
      editor
        .updatesOf(type)
        .map(({ content }) => content.text)
        .join(''),
    async quit() {
      child.stdin.end();
      const [code, stdout, stderr] = await ended;
      return { code, stdout, stderr };
    },
    async [Symbol.asyncDispose]() {
      child.kill();
      await ended;
      await project[Symbol.asyncDispose]();
    },
  };
  return editor;
}
