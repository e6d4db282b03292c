import { expect, setDefaultTimeout, test } from 'bun:test';
import path from 'node:path';
import { toolUse } from '@helve/testkit';
import { createProject } from './support/cli.ts';

setDefaultTimeout(60_000);

const ENTRY = path.join(import.meta.dir, '../src/agent/main.ts');

async function runScript({ workspace, env }, code) {
  workspace.write('../script.ts', code.replace("'helve/agent'", JSON.stringify(ENTRY)));
  const child = Bun.spawn([process.execPath, workspace.path('../script.ts')], {
    cwd: workspace.dir,
    env,
    stderr: 'pipe',
  });
  const [stdout, stderr] = await Promise.all([child.stdout.text(), child.stderr.text()]);
  expect([stderr, await child.exited]).toEqual(['', 0]);
  return stdout;
}

/** Writes the first prompt to a file, and then says so. */
function respond(exchange) {
  const content = exchange.request.messages[0].content.at(-1).text;
  exchange.reply(exchange.results.length ? 'Written.' : [toolUse('Write', { file_path: 'out.txt', content })]);
}

test("the manual's example runs, and helve undo takes its turn back", async () => {
  await using project = await createProject({ respond });
  const page = await Bun.file(path.join(import.meta.dir, '../../../docs/embedding.md')).text();
  expect(await runScript(project, /```ts\n(.*?)```/s.exec(page)[1])).toBe('Written.');
  expect(project.workspace.read('out.txt')).toBe('Make the tests pass.');
  expect((await project.run(['undo'])).code).toBe(0);
  expect(project.workspace.exists('out.txt')).toBe(false);
});

test('two agents work side by side, and leave the process as it was', async () => {
  await using project = await createProject({ respond, files: { 'a/x': '', 'b/x': '' } });
  const output = await runScript(
    project,
    `const state = () => JSON.stringify([process.eventNames().map(String), String(process.exit), process.cwd(), process.env]);
    const before = state();
    const { createAgent } = await import('helve/agent');
    const baseUrl = process.env.ANTHROPIC_BASE_URL;
    const agents = [true, false].map((answer, index) => createAgent({ cwd: 'ab'[index], baseUrl, approve: () => answer }));
    const turns = await Promise.all(agents.map((agent, index) => Array.fromAsync(agent.send('Agent ' + index))));
    const isUnchanged = state() === before;
    await Promise.all(agents.map((agent) => agent.close()));
    console.log(JSON.stringify([isUnchanged, ...turns.map((events) => events.at(-1).ending)]));`,
  );
  expect(JSON.parse(output)).toEqual([true, 'done', 'done']);
  expect([project.workspace.read('a/out.txt'), project.workspace.exists('b/out.txt')]).toEqual(['Agent 0', false]);
});

test("createAgent takes a provider's model, and no key or address from the environment", async () => {
  await using project = await createProject();
  const env = { ...project.env, OPENAI_API_KEY: 'dummy-from-env', OPENAI_BASE_URL: 'http://127.0.0.1:1' };
  const ran = runScript(
    { ...project, env },
    `import { createAgent } from 'helve/agent';
    const agent = createAgent({ cwd: '.', model: 'openai:gpt-5.5', baseUrl: '${project.server.url}', apiKey: 'dummy-given' });
    console.log((await Array.fromAsync(agent.send('Go.'))).at(-1).ending);
    await agent.close();`,
  );
  const exchange = await project.server.next();
  expect([exchange.raw.store, exchange.headers.authorization]).toEqual([false, 'Bearer dummy-given']);
  exchange.reply('Done.');
  expect(await ran).toBe('done\n');
});

test('the agent has only its documented members', async () => {
  await using project = await createProject();
  const output = await runScript(
    project,
    `import * as library from 'helve/agent';
    const agent = library.createAgent({ cwd: '.' });
    console.log([...Object.keys(library), ...Object.keys(agent)].join());
    await agent.close();`,
  );
  expect(output).toBe('createAgent,send,steer,onNotice,close\n');
});
