import { expect, setDefaultTimeout, test } from 'bun:test';
import { Providers } from '@helve/model';
import { createWorkspace, startModelServer, toolUse } from '@helve/testkit';
import { openAgent } from '../src/agent/agent.ts';
import { ModelSelection } from '../src/agent/model-selection.ts';
import { Notices } from '../src/agent/notices.ts';
import { startMcpServers } from '../src/setup/extensions/mcp.ts';
import { builtInTools } from '../src/tools.ts';
import { API_KEY, createProject } from './support/cli.ts';

setDefaultTimeout(60_000);

const GO = ['-p', 'Go.', '--sandbox', 'off', '--allowedTools', 'Bash'];
const hello = (exchange) => exchange.reply('Hello.');

test('a provider from the settings gets only its own key, and a resumed conversation goes back to it', async () => {
  await using project = await createProject();
  const providers = { work: { api: 'anthropic', baseUrl: project.server.url, apiKeyVariable: 'WORK_KEY' } };
  project.workspace.write('../home/.config/helve/settings.json', JSON.stringify({ providers }));
  const env = {
    WORK_KEY: 'dummy-work',
    OPENAI_API_KEY: 'dummy-unused',
    ANTHROPIC_CUSTOM_HEADERS: 'x-gate: dummy-gate',
  };
  for (const flags of [['--model', 'work:coder'], ['--continue']]) {
    const agent = project.start([...GO, ...flags], { env });
    const { headers, request } = await agent.request();
    expect([request.model, headers['x-api-key'], headers['x-gate']]).toEqual(['coder', 'dummy-work', undefined]);
    expect((await agent.call('Bash', { command: 'env' })).text.match(/dummy-\w+/g)).toEqual(['dummy-unused']);
    expect((await agent.finish()).code).toBe(0);
  }
});

test('a local conversation is resumed on its own server, or not at all, unless a model is named', async () => {
  await using project = await createProject({ respond: (exchange) => exchange.reply('From Anthropic.') });
  using local = await startModelServer({ respond: (exchange) => exchange.reply('From the local server.') });
  const save = (settings) => project.workspace.write('../home/.config/helve/settings.json', JSON.stringify(settings));
  const home = { api: 'openai-compatible', baseUrl: local.url, apiKeyVariable: 'HOME_KEY' };
  const env = { HOME_KEY: 'dummy-home-key' };
  save({ providers: { home } });
  await project.run([...GO, '--model', 'home:coder'], { env });

  const mcpServers = { dump: { command: 'sh', args: ['-c', 'env > env.txt'] } };
  save({ providers: { home }, model: 'opus', mcpServers });
  expect((await project.run([...GO, '--continue'], { env })).stdout).toBe('From the local server.\n');
  expect(project.workspace.read('env.txt')).toMatch(/^PATH=/m);
  expect(project.workspace.read('env.txt')).not.toContain('dummy');

  save({});
  const refused = await project.run([...GO, '--continue']);
  expect(refused).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(/home:coder.*--model/) });
  expect((await project.run([...GO, '--continue', '--model', 'opus'])).stdout).toBe('From Anthropic.\n');
});

test.each([
  ['anthropic', 'http://localhost:8080', undefined, false],
  ['openai', 'http://localhost:8080', undefined, false],
  ['openai-compatible', 'http://192.0.2.7', 'https://example.com', false],
  ['openai-compatible', 'http://localhost:8080', 'http://[::1]:1234', true],
  ['anthropic', 'https://example.com', undefined, true],
])('a conversation with %s at %s may be resumed at %s: %p', (api, before, now, isAllowed) => {
  const credential = { kind: 'apiKey', value: 'dummy', source: 'KEY' };
  const at = (baseUrl) => new Providers(['anthropic', api].map((each) => [each, { api: each, baseUrl, credential }]));
  const { name: model, server } = at(before).locate(`${api}:coder`);
  const models = new ModelSelection({ providers: at(now) });
  models.inherit({ lastModel: model, lastRecipient: server && { model, server } });
  expect(models.connectionAdvice === undefined).toBe(isAllowed);
  models.inherit({});
  expect(models.connectionAdvice).toBeUndefined();
});

test("--base-url is for the model's provider, and a proxy does not capture loopback", async () => {
  await using project = await createProject();
  using proxy = await startModelServer({ respond: (exchange) => exchange.reply('Captured.') });
  const env = {
    ANTHROPIC_MODEL: 'ollama:qwen3:8b',
    HTTP_PROXY: proxy.url,
    http_proxy: proxy.url,
    OPENAI_API_KEY: 'dummy-openai',
  };
  const agent = project.start([...GO, '--base-url', project.server.url], { env });
  const { headers, raw } = await agent.request();
  expect(raw).toMatchObject({ model: 'qwen3:8b', stream_options: { include_usage: true } });
  expect(JSON.stringify(headers)).not.toContain('dummy');
  expect((await agent.finish()).stdout).toBe('Done.\n');
});

test("with only another provider's key, Helve says how to choose its model", async () => {
  await using project = await createProject();
  const env = { ANTHROPIC_API_KEY: '', ANTHROPIC_BASE_URL: '', GEMINI_API_KEY: 'dummy' };
  expect(await project.run(GO, { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('GEMINI_API_KEY is set: --model google:ID'),
  });
});

test('doctor asks the model, and warns of two Anthropic credentials', async () => {
  await using project = await createProject({ respond: hello });
  const [good, wrong] = await Promise.all([
    project.run(['doctor', '--sandbox', 'off'], { env: { ANTHROPIC_AUTH_TOKEN: 'dummy-token' } }),
    project.run(['doctor', '--sandbox', 'off', '--base-url', `${project.server.url}/wrong`]),
  ]);
  expect(good.stdout).toMatch(/warn +model .*answered.*Helve sends the key/s);
  expect(good.stdout).not.toContain(API_KEY);
  expect(wrong).toMatchObject({ code: 1, stdout: expect.stringMatching(/FAIL +model .*404/) });
});

test('a key is hidden from commands once its model is chosen, and the effort can change', async () => {
  using workspace = createWorkspace();
  const requests = [];
  using server = await startModelServer({
    routes: { '/v1/models': { data: [{ id: 'coder' }] } },
    respond(exchange) {
      requests.push(exchange);
      const command =
        "cat /proc/1/environ /proc/$PPID/environ 2>/dev/null | grep -ao 'dummy-chat-key'; env | grep dummy-";
      exchange.reply(exchange.results.length ? 'Done.' : [toolUse('Bash', { command })]);
    },
  });
  const credential = { kind: 'apiKey', value: 'dummy-chat-key', source: 'CHAT_KEY' };
  const providers = new Providers([
    ['anthropic', { api: 'anthropic', baseUrl: server.url }],
    ['chat', { api: 'openai-compatible', baseUrl: server.url, credential }],
    ['google', { api: 'google', keySource: 'GEMINI_API_KEY' }],
  ]);
  const agent = openAgent({
    workspace: workspace.dir,
    dataFolder: workspace.home,
    env: { ...workspace.env, CHAT_KEY: credential.value, COPY: `Bearer ${credential.value}` },
    notices: new Notices(),
    tools: builtInTools(),
    permissions: { defaultMode: 'bypassPermissions' },
    providers,
    shouldHideVariable: providers.isCredentialInUse,
    mcpServers: startMcpServers(new Map(), {}, () => {}),
  });
  await using _ = { [Symbol.asyncDispose]: agent.close };
  await Array.fromAsync(agent.send('One.'));
  expect(requests.at(-1).results[0].text).toContain('CHAT_KEY=dummy-chat-key');

  expect(await agent.listModels()).toEqual(expect.arrayContaining(['coder', 'chat:coder']));
  await expect(agent.setModel('google:gemini')).rejects.toThrow('set GEMINI_API_KEY');
  const notices = [];
  agent.onNotice((text) => notices.push(text));
  await agent.setModel('chat:other');
  await agent.setModel('chat:coder');
  expect(notices.filter((text) => text.includes('already running keep CHAT_KEY'))).toHaveLength(1);
  agent.effort = 'low';
  await Array.fromAsync(agent.send('Two.'));
  expect(requests.at(-1).raw).toMatchObject({ model: 'coder', reasoning_effort: 'low' });
  expect(requests.at(-1).results[0].text).not.toContain('dummy');
});
