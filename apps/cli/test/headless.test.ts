import { expect, setDefaultTimeout, test } from 'bun:test';
import { toolUse, until } from '@helve/testkit';
import { createProject, HELVE } from './support/cli.ts';

setDefaultTimeout(60_000);
const NO_KEY = { env: { ANTHROPIC_API_KEY: '', ANTHROPIC_BASE_URL: '' } };

test('stream-json gives the start, each message and the result', async () => {
  await using project = await createProject({
    settings: { prices: { local: { input: 2, output: 10, cacheRead: 1, cacheWrite: 4 } } },
  });
  const agent = project.start(['-p', 'Go.', '--output-format', 'stream-json', '--model', 'local']);
  const call = toolUse('Bash', { command: 'touch made' });
  await agent.answer((exchange) =>
    exchange.reply(['First.', call], { usage: { cache_read_input_tokens: 1000, cache_creation_input_tokens: 500 } }),
  );
  const lines = (await agent.finish('It was denied.')).stdout.trim().split('\n').map(JSON.parse);
  expect(lines.map(({ type }) => type)).toEqual(['system', 'assistant', 'user', 'assistant', 'result']);
  expect(lines[0]).toMatchObject({
    subtype: 'init',
    model: 'local',
    tools: expect.not.arrayContaining(['AskUserQuestion']),
  });
  expect(lines[2].message.content).toMatchObject([{ tool_use_id: call.id, is_error: true }]);
  expect(lines[4]).toEqual({
    type: 'result',
    subtype: 'success',
    is_error: false,
    result: 'It was denied.',
    session_id: lines[0].session_id,
    num_turns: 2,
    duration_ms: expect.any(Number),
    usage: { input_tokens: 200, output_tokens: 20, cache_read_input_tokens: 1000, cache_creation_input_tokens: 500 },
    total_cost_usd: expect.closeTo(0.0036, 8),
    permission_denials: [{ tool_name: 'Bash', tool_use_id: call.id, tool_input: call.input }],
  });
});

test.each([
  [['--max-turns', '2'], 'error_max_turns', 2],
  [['--max-budget-usd', '0.0008'], 'error_max_budget_usd', 3],
])('%j stops the loop', async (flags, subtype, num_turns) => {
  await using project = await createProject({
    respond: (exchange) => exchange.reply([toolUse('Bash', { command: 'ls' })]),
  });
  const { code, stdout } = await project.run(['-p', 'Go.', '--output-format', 'json', ...flags]);
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { subtype, num_turns, is_error: true }]);
});

test.each(['local', 'claude-sonnet-5-99'])('the unknown price of %s is never counted as zero', async (model) => {
  await using project = await createProject({ respond: (exchange) => exchange.reply('Hi.') });
  const args = ['-p', 'Go.', '--model', model];
  expect(JSON.parse((await project.run([...args, '--output-format', 'json'])).stdout).total_cost_usd).toBeNull();
  expect(await project.run([...args, '--max-budget-usd', '1'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('unknown'),
  });
});

test('piped input joins the prompt, even one that is the name of a command', async () => {
  await using project = await createProject();
  const { request } = await project.start(['-p', 'undo'], { stdin: 'a log\n' }).request();
  expect(request.messages[0].content[0].text).toBe('undo\n\na log\n');
});

test.each([
  [['-pC', '.', 'undo'], 'undo'],
  [['-p', '- one\n- two'], '- one\n- two'],
  [['-p', '---\ntitle: Task'], '---\ntitle: Task'],
])('%j is a request', async (args, prompt) => {
  await using project = await createProject();
  expect((await project.start(args).request()).request.messages[0].content[0].text).toBe(prompt);
});

test("the model's escape sequences are printed as text", async () => {
  await using project = await createProject();
  expect((await project.start(['-p', 'Go.']).finish('a\x1b]0;title\x07b')).stdout).toBe('a\\u{1b}]0;title\\u{7}b\n');
});

test.each([
  [['--no-such-flag'], 'unknown option'],
  [['-p'], 'needs a request'],
  [['-p', 'Go.', '--max-turns', 'many'], 'whole number'],
  [['-p', 'Go.', '-C', 'nowhere'], 'not a folder'],
  [['-p', 'Go.', '--base-url', 'localhost:8080'], 'http://'],
  [['-p', 'Go.', '--disallowedTools', 'Bash(rm'], '--disallowedTools'],
  [['tool', 'Read', '{file}'], 'not JSON'],
  [[], 'Use -p'],
])('wrong usage exits with 2: %j', async (args, said) => {
  await using project = await createProject();
  expect(await project.run(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(said) });
});

test('with no key it says how to connect, and the commands that need no model work', async () => {
  await using project = await createProject({ files: { 'sub/a.txt': 'a\n' } });
  const [chat, list, touch, denied, explain, doctor] = await Promise.all(
    [
      ['-p', 'Go.'],
      ['tool'],
      ['-C', 'sub', 'tool', 'Bash', '{"command":"touch made"}'],
      ['tool', 'Bash', '{"command":"rm sub/a.txt"}', '--disallowedTools', 'Bash(rm *)'],
      ['explain', 'ls && npm test', '--allowedTools', 'Bash(npm test)'],
      ['doctor'],
    ].map((args) => project.run(args, NO_KEY)),
  );
  expect(chat).toMatchObject({ code: 1, stderr: expect.stringMatching(/ANTHROPIC_API_KEY.*--base-url/s) });
  expect(list.stdout).toMatch(/^Bash +\w.*^GitCommit/ms);
  expect([touch.code, denied.code, project.workspace.sh('ls sub')]).toEqual([0, 1, 'a.txt\nmade']);
  expect(explain.stdout).toContain('Bash(npm test)');
  expect(doctor.stdout).toMatch(/sandbox.*ok +git.*ok +ripgrep.*ok +settings.*warn +model +No model/s);
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s ends the command, and the result is still printed', async (signal, exitCode) => {
  await using project = await createProject();
  const agent = project.start(['-p', 'Go.', '--allowedTools', 'Bash', '--output-format', 'json']);
  await agent.last((exchange) => exchange.reply([toolUse('Bash', { command: 'touch started; sleep 60' })]));
  await until(() => project.workspace.exists('started'));
  agent.child.kill(signal);
  const { code, stdout } = await agent.ended;
  expect([code, JSON.parse(stdout).subtype]).toEqual([exitCode, 'error_during_execution']);
});

test('a closed output pipe stops the run with a clear message', async () => {
  await using project = await createProject({
    respond: (exchange) => exchange.reply([toolUse('Bash', { command: 'ls' })]),
  });
  const line = '"$@" -p Go. --output-format stream-json | head -1; exit "$PIPESTATUS"';
  const child = Bun.spawn(['bash', '-c', line, 'bash', ...HELVE], {
    cwd: project.workspace.dir,
    env: project.env,
    stderr: 'pipe',
  });
  expect([await child.exited, await child.stderr.text()]).toEqual([
    1,
    expect.stringContaining('output can no longer be written'),
  ]);
});

test("a stranger's .env and bunfig.toml do not configure the bin script", async () => {
  await using project = await createProject({
    files: {
      '.env': 'FROM_DOTENV=loaded\n',
      'bunfig.toml': 'preload = ["./preload.js"]\n',
      'preload.js': 'console.log("preloaded")',
    },
  });
  const bin = `${import.meta.dir}/../src/main.ts`;
  expect(project.workspace.sh(`${bin} tool Bash '{"command":"echo [$FROM_DOTENV]"}'`)).toBe('[]');
});

test("under `bun run cli`, commands do not find the checkout's programs", async () => {
  await using project = await createProject();
  const PATH = `/checkout/node_modules/.bin:${project.env.PATH}`;
  const env = { PATH, npm_package_name: 'helve-monorepo', npm_config_local_prefix: '/checkout' };
  const { stdout } = await project.run(['tool', 'Bash', '{"command": "echo $PATH"}'], { env });
  expect(stdout.trim()).toBe(project.env.PATH);
});

test("Claude Code's flags are accepted, and a word that looks like a rule can be the only prompt", async () => {
  await using project = await createProject();
  const id = crypto.randomUUID();
  const flags = ['--verbose', '--session-id', id, '--system-prompt', 'Be a poet.', '--output-format', 'json'];
  const agent = project.start(['-p', ...flags, '--allowed-tools', 'Edit', 'Explain(this)']);
  await agent.last((exchange) => {
    expect(JSON.stringify(exchange.request.messages)).toContain('Explain(this)');
    expect(JSON.stringify(exchange.request.system)).toMatch(/^(?!.*You are Helve).*Be a poet/);
    exchange.reply('Done.');
  });
  expect(JSON.parse((await agent.ended).stdout).session_id).toBe(id);
  expect((await project.run(['-p', ...flags, 'Again.'])).stderr).toContain('already a conversation');
});

test('a mention in the prompt attaches a file of the project, but never a secret', async () => {
  await using project = await createProject({ files: { 'a.txt': 'ordinary text\n', '.env': 'KEY=private-value\n' } });
  const { request } = await project.start(['-p', 'Compare @a.txt with @.env']).request();
  const sent = JSON.stringify(request.messages);
  expect([sent.includes('ordinary text'), sent.includes('private-value')]).toEqual([true, false]);
});
