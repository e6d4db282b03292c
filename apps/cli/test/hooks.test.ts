import { expect, setDefaultTimeout, test } from 'bun:test';
import fs from 'node:fs';
import { createWorkspace, hasSandbox, startModelServer, toolUse, until } from '@helve/testkit';
import { openAgent } from '../src/agent/agent.ts';
import { Hooks } from '../src/agent/hooks/hooks.ts';
import { Notices } from '../src/agent/notices.ts';
import { Toolset } from '../src/agent/toolset.ts';
import { builtInTools } from '../src/tools.ts';
import { createProject } from './support/cli.ts';
import { providersAt } from './support/providers.ts';

setDefaultTimeout(60_000);

const LOG = 'cat >> hooks.log';
const printing = (json) => `echo '${JSON.stringify(json)}'`;
const specific = (hookSpecificOutput) => printing({ hookSpecificOutput });

async function createAgent(list, options = {}) {
  const workspace = createWorkspace({ git: true, files: { 'a.txt': 'old\n', 'sub/b.txt': 'old\n' } });
  const [requests, replies, shown] = [[], [], []];
  const server = await startModelServer({
    respond(exchange) {
      requests.push(exchange.request);
      exchange.reply(replies.shift() ?? 'Done.');
    },
  });
  const notices = new Notices();
  notices.listen((text) => shown.push(text));
  const complete = list.map((hook) => ({ isFromProject: true, env: {}, ...hook }));
  const hooks = new Hooks(complete, workspace.dir, notices);
  const agent = openAgent({
    workspace: workspace.dir,
    dataFolder: workspace.home,
    env: workspace.env,
    notices,
    hooks,
    tools: builtInTools(),
    permissions: { allow: ['Bash', 'Edit', 'GitCommit'] },
    sandbox: { mode: 'off' },
    providers: providersAt(server),
    ...options,
  });
  const send = (prompt = 'Go.', turn = {}) => Array.fromAsync(agent.send(prompt, turn));
  return {
    agent,
    workspace,
    requests,
    send,
    async call(name, input, turn) {
      replies.push([toolUse(name, input)]);
      return (await send('Go.', turn)).find(({ type }) => type === 'result').result;
    },
    shown: () => shown.join('\n'),
    sent: () => JSON.stringify(requests.at(-1).messages),
    logged: () => (workspace.exists('hooks.log') ? workspace.read('hooks.log').trim().split('\n').map(JSON.parse) : []),
    async [Symbol.asyncDispose]() {
      await agent.close();
      server.close();
      workspace.remove();
    },
  };
}

test("each event gets Claude Code's input, as JSON and never as shell text", async () => {
  const events = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'Stop'];
  await using t = await createAgent([...events, 'SessionEnd'].map((event) => ({ event, command: LOG })));
  await t.call('Read', { file_path: 'a.txt' });
  await t.call('Bash', { command: "echo '$(touch ran)'; exit 3" });
  const session_id = t.agent.status().conversationId;
  await t.agent.close();
  expect(t.logged()).toMatchObject([
    { hook_event_name: 'SessionStart', source: 'startup', session_id, permission_mode: 'default' },
    { prompt: 'Go.', cwd: t.workspace.dir },
    { tool_name: 'Read', tool_input: { file_path: `${t.workspace.dir}/a.txt` } },
    { hook_event_name: 'PostToolUse', tool_response: { success: true } },
    { stop_hook_active: false, last_assistant_message: 'Done.' },
    { prompt: 'Go.' },
    { tool_name: 'Bash' },
    { hook_event_name: 'PostToolUseFailure', error: expect.stringContaining('$(touch ran)') },
    { hook_event_name: 'Stop' },
    { hook_event_name: 'SessionEnd', session_id },
  ]);
  expect(fs.existsSync(t.logged()[0].transcript_path)).toBe(true);
  expect(t.workspace.exists('ran')).toBe(false);
});

test('the strongest decision wins, and `if` chooses the calls', async () => {
  await using t = await createAgent([
    { event: 'PreToolUse', command: specific({ permissionDecision: 'allow', permissionDecisionReason: 'Fine' }) },
    { event: 'PreToolUse', if: 'Bash(touch no*)', command: 'echo Not that >&2; exit 2' },
    { event: 'PreToolUse', if: 'Edit(sub/**)', command: 'exit 2' },
  ]);
  expect((await t.call('Bash', { command: 'ls && touch nothing' })).content).toBe('Denied by a hook.\nNot that');
  expect((await t.call('Bash', { command: 'touch yes' })).isError).toBe(false);
  expect((await t.call('Write', { file_path: 'sub/c.txt', content: 'c' })).isError).toBe(true);
  expect((await t.call('Write', { file_path: 'c.txt', content: 'c' })).isError).toBe(false);
});

test('the model is told of rewritten input and added context, and gets the replaced output', async () => {
  await using t = await createAgent([
    { event: 'PreToolUse', command: specific({ updatedInput: { command: 'touch new' }, additionalContext: 'Mind.' }) },
    { event: 'PostToolUse', command: specific({ updatedToolOutput: { stdout: 'Redacted' }, decision: null }) },
  ]);
  const { content, data } = await t.call('Bash', { command: 'touch old' });
  expect(content).toBe('Redacted\n\nA hook adds: Mind.\nA hook changed the input to {"command":"touch new"}');
  expect([data, t.workspace.exists('old'), t.workspace.exists('new')]).toEqual([undefined, false, true]);
});

test('hooks on Bash and Edit also guard GitCommit and Replace', async () => {
  await using t = await createAgent([
    { event: 'PreToolUse', matcher: 'Bash', if: 'Bash(git commit *)', command: `${LOG}; exit 2` },
    { event: 'PreToolUse', matcher: 'Edit|Write', command: 'if grep -q sub/b.txt; then exit 2; fi' },
    { event: 'PostToolUse', matcher: 'Edit', command: LOG },
  ]);
  const replace = (glob) => t.call('Replace', { pattern: 'old', replacement: 'new', glob });
  expect((await replace('**/*.txt')).content).toBe('Denied by a hook.');
  expect(t.workspace.read('a.txt')).toBe('old\n');
  expect((await replace('a.txt')).isError).toBe(false);
  expect((await t.call('GitCommit', { message: 'Say "new" in a', files: ['a.txt'] })).isError).toBe(true);
  expect(t.logged()).toMatchObject([
    { tool_name: 'Edit', tool_input: { file_path: `${t.workspace.dir}/a.txt`, new_string: 'new' } },
    { tool_name: 'Bash', tool_input: { command: 'git commit -m "Say \\"new\\" in a" -- a.txt' } },
  ]);
});

test.each([
  [{ command: 'sleep 60', timeout: 0.2 }, 'was stopped at its time limit'],
  [{ command: 'yes' }, 'printed more than'],
  [{ command: 'yes >&2' }, 'printed more than'],
  [{ command: `echo Checking; ${printing({ decision: 'block' })}` }, 'other text before its JSON'],
  [{ command: printing({ permissionDecision: 'deny' }) }, 'outside hookSpecificOutput'],
  [{ command: 'echo Oops >&2; exit 1' }, 'exited with 1: Oops'],
  [{ command: 'echo {broken' }, 'is not JSON'],
  [{ command: specific({ permissionDecision: 'never' }) }, 'permissionDecision'],
  [{ command: 'no-such-program', args: [] }, 'failed'],
])('a failing hook is shown, and blocks only if it says so: %j', async (hook, message) => {
  await using t = await createAgent([
    { event: 'PreToolUse', matcher: 'Read', ...hook },
    { event: 'PreToolUse', matcher: 'Glob', ...hook, onFailure: 'block' },
  ]);
  expect((await t.call('Read', { file_path: 'a.txt' })).isError).toBe(false);
  expect(t.shown()).toContain(message);
  expect((await t.call('Glob', { pattern: '*' })).content).toContain(message);
});

test('a refused prompt is not sent or stored, and plain output becomes context', async () => {
  await using t = await createAgent([
    { event: 'SessionStart', command: 'echo Sprint 9' },
    { event: 'UserPromptSubmit', command: 'if grep -q hunter2; then echo No passwords >&2; exit 2; fi' },
  ]);
  expect((await t.send('It is hunter2.')).at(-1)).toMatchObject({
    ending: 'failed',
    error: expect.stringContaining('No passwords'),
  });
  await t.send();
  expect(t.sent()).toContain('Sprint 9');
  expect(t.sent()).not.toContain('hunter2');
});

test('a Stop hook keeps a turn going eight times at most', async () => {
  await using t = await createAgent([{ event: 'Stop', command: 'echo Test it >&2; exit 2' }]);
  expect((await t.send()).at(-1).ending).toBe('done');
  expect(t.requests).toHaveLength(9);
  expect(t.sent()).toContain('Test it');
});

test('"continue": false ends the turn after the call', async () => {
  await using t = await createAgent([
    { event: 'PostToolUse', command: printing({ continue: false, stopReason: 'Red' }) },
  ]);
  await t.call('Read', { file_path: 'a.txt' });
  expect([t.requests.length, t.shown()]).toEqual([1, 'A hook ended the turn. Red']);
});

test('PreCompact can stop a compaction, and SessionStart follows one and /clear', async () => {
  await using t = await createAgent([
    { event: 'PreCompact', matcher: 'manual', command: 'if grep -q never; then exit 2; fi' },
    { event: 'SessionStart', matcher: 'compact|clear', command: `${LOG}; echo Remember` },
  ]);
  await t.send();
  await Array.fromAsync(t.agent.compact('never'));
  expect(t.requests).toHaveLength(1);
  await Array.fromAsync(t.agent.compact(''));
  await t.send();
  expect(t.sent()).toContain('Remember');
  t.agent.clear();
  await t.send();
  expect(t.logged().map(({ source }) => source)).toEqual(['compact', 'clear']);
});

test('a question runs PermissionRequest, and then Notification if it is still open', async () => {
  const answer = specific({ decision: { behavior: 'allow' } });
  const list = [
    { event: 'PermissionRequest', if: 'Bash(touch a)', command: answer },
    { event: 'Notification', matcher: 'permission_prompt', command: LOG },
  ];
  await using t = await createAgent(list, { permissions: {} });
  expect((await t.call('Bash', { command: 'touch a' })).isError).toBe(false);
  const approve = () => until(() => t.workspace.exists('hooks.log') && t.workspace.read('hooks.log')).then(() => true);
  expect((await t.call('Bash', { command: 'touch b' }, { user: { approve } })).isError).toBe(false);
  expect(t.logged()).toMatchObject([{ message: 'Helve needs your permission to use Bash' }]);
});

test("a subagent's scope gets SubagentStop, with its id and type", async () => {
  const inputs = [];
  const runHookProgram = async ({ input }) => {
    inputs.push(JSON.parse(input));
    return { ending: { kind: 'exit', code: 2 }, stdout: new Uint8Array(), stderr: 'More' };
  };
  const hooks = new Hooks([{ event: 'SubagentStop', matcher: 'reviewer', command: 'check' }], '/', new Notices());
  const turn = {
    scope: { agent: { id: '7', type: 'reviewer' }, runHookProgram },
    signal: new AbortController().signal,
  };
  expect(await hooks.beforeStop(turn, 'Done.', 0)).toContain('More');
  expect(inputs).toMatchObject([{ hook_event_name: 'SubagentStop', agent_id: '7', agent_type: 'reviewer' }]);
});

test.skipIf(!(await hasSandbox()))(
  "only a project's hooks are confined, and undo takes back their changes",
  async () => {
    const list = [
      { event: 'UserPromptSubmit', command: 'echo hook >> a.txt; touch "$HOME/project"' },
      { event: 'UserPromptSubmit', command: 'touch "$HOME/listed"' },
      { event: 'UserPromptSubmit', command: 'touch', args: ['../home/matched'] },
      { event: 'UserPromptSubmit', command: 'touch "$HOME/user"', isFromProject: false },
    ];
    const excludedCommands = ['touch "$HOME/listed"', 'touch ../home/m*'];
    await using t = await createAgent(list, { sandbox: { excludedCommands } });
    await t.send();
    const made = ['project', 'listed', 'matched', 'user'].filter((name) =>
      fs.existsSync(`${t.workspace.home}/${name}`),
    );
    expect([made, t.workspace.read('a.txt')]).toEqual([['listed', 'matched', 'user'], 'old\nhook\n']);
    await t.agent.undo();
    expect(t.workspace.read('a.txt')).toBe('old\n');
  },
);

test('a guard is not replaced by a copy that decides nothing, and each of its failures is shown', async () => {
  const guard = { event: 'PreToolUse', matcher: 'Bash', command: 'exit 2', timeout: 1e9 };
  await using t = await createAgent([{ ...guard, async: true }, guard, { event: 'PreToolUse', command: 'exit 1' }]);
  expect((await t.call('Bash', { command: 'true' })).content).toStartWith('Denied by a hook');
  await t.call('Read', { file_path: 'a.txt' });
  expect(t.shown().match(/exited with 1/g)).toHaveLength(2);
});

test('a refusal holds even if the rest of the answer has a mistake', async () => {
  await using t = await createAgent([{ event: 'PreToolUse', command: printing({ decision: 'block', reason: ['a'] }) }]);
  expect((await t.call('Read', { file_path: 'a.txt' })).content).toMatch(/^Denied by a hook.*reason/s);
});

test('the turn does not wait for an async hook', async () => {
  const command = 'until test -e go; do sleep 0.05; done; touch finished';
  await using t = await createAgent([{ event: 'PreToolUse', command, async: true }]);
  expect((await t.call('Bash', { command: 'echo ran' })).content).toBe('ran');
  t.workspace.write('go', '');
  await until(() => t.workspace.exists('finished'));
});

test("where each call is a turn, a hook's changes are undone with the call that it ran for", async () => {
  const workspace = createWorkspace({ git: true });
  const notices = new Notices();
  const toolset = new Toolset({
    workspace: workspace.dir,
    dataFolder: workspace.home,
    env: workspace.env,
    notices,
    hooks: new Hooks([{ event: 'PreToolUse', command: 'echo x >> log', env: {} }], workspace.dir, notices),
    tools: builtInTools(),
    permissions: { allow: ['Edit'] },
    sandbox: { mode: 'off' },
    isEachCallATurn: true,
  });
  for (const file_path of ['a', 'b']) await toolset.runtime.run({ name: 'Write', input: { file_path, content: '' } });
  await toolset.checkpoints.undo();
  expect([workspace.read('log'), workspace.exists('a'), workspace.exists('b')]).toEqual(['x\n', true, false]);
  await toolset.close();
  workspace.remove();
});

test("in a subfolder, the repository's guards run from the top once they are trusted", async () => {
  const guard = { command: 'bash guard.sh && bash "$CLAUDE_PROJECT_DIR/guard.sh"', if: 'Read(/app/keys/**)' };
  const hooks = { PreToolUse: [{ hooks: [guard] }], Stop: [{ hooks: [{ command: 'true' }] }] };
  const files = {
    '.claude/settings.json': JSON.stringify({ hooks }),
    'guard.sh': 'echo "Not in $CLAUDE_PROJECT_DIR." >&2; exit 2',
    'app/keys/a.txt': 'text',
  };
  await using project = await createProject({ git: true, files });
  const read = (...flags) =>
    project.run([...flags, 'tool', 'Read', '{"file_path": "keys/a.txt"}'], { cwd: project.workspace.path('app') });
  expect((await read()).stderr).toMatch(/Stop hooks of a folder above.*not trusted.*PreToolUse hook on Read/s);
  const { stdout, stderr } = await read('--trust');
  expect(stdout + stderr).toContain(`Denied by a hook.\nNot in ${project.workspace.dir}.`);
});

test("the settings' env reaches shell commands, but does not choose the programs of other tools", async () => {
  await using t = await createAgent([], { shellEnv: { STAGE: 'test', PATH: '/nowhere' } });
  expect((await t.call('Bash', { command: 'echo "$STAGE"' })).content).toBe('test');
  expect((await t.call('Grep', { pattern: 'old' })).isError).toBe(false);
  t.workspace.write('a.txt', 'new\n');
  expect((await t.call('GitCommit', { message: 'Say new in a.txt', files: ['a.txt'] })).isError).toBe(false);
});
