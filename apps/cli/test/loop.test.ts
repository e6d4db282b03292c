import { describe, expect, setDefaultTimeout, test } from 'bun:test';
import { toolUse } from '@helve/testkit';
import { createProject, historyOf, withoutCacheMarks } from './support/cli.ts';

setDefaultTimeout(60_000);
const GO = ['-p', 'Do the work.', '--allowedTools', 'Bash,Edit,Write'];

test('a failing test is found, fixed and rerun', async () => {
  await using project = await createProject({
    git: true,
    files: { 'sum.sh': 'echo $(($1 - $2))\n', 'test.sh': '[ "$(bash sum.sh 2 3)" = 5 ] && echo PASS\n' },
  });
  const agent = project.start(GO);
  expect((await agent.call('Bash', { command: 'bash test.sh' })).isError).toBe(true);
  expect((await agent.call('Read', { file_path: 'sum.sh' })).text).toContain('$1 - $2');
  await agent.call('Edit', { file_path: 'sum.sh', old_string: '$1 - $2', new_string: '$1 + $2' });
  expect((await agent.call('Bash', { command: 'bash test.sh' })).text).toContain('PASS');
  expect(await agent.finish('Fixed.')).toMatchObject({ code: 0, stdout: 'Fixed.\n' });
});

test('each request extends the one before, with thinking and instructions as they were', async () => {
  await using project = await createProject({ files: { 'AGENTS.md': 'Use tabs.', 'CLAUDE.md': 'Use spaces.' } });
  const agent = project.start([...GO, '--append-system-prompt', 'Be terse.', '--effort', 'low']);
  const first = (await agent.request()).request;
  expect(first.system[0].text).toMatch(/Use tabs\.\n\nBe terse\.$/);
  expect(first).toMatchObject({ thinking: { type: 'adaptive' }, output_config: { effort: 'low' } });
  expect(JSON.stringify(first).length).toBeLessThan(12_000);

  const thinking = { type: 'thinking', thinking: 'Look first.', signature: 'c2lnbmVk' };
  const call = toolUse('Bash', { command: 'echo changed > AGENTS.md' });
  const second = (await agent.answer((exchange) => exchange.reply([thinking, ' ', call]))).request;
  expect(second.messages.at(-1).content.at(-1).cache_control).toEqual({ type: 'ephemeral' });
  expect(second.messages[1].content).toEqual([thinking, call]);
  expect(withoutCacheMarks({ ...second, messages: second.messages.slice(0, 1) })).toEqual(withoutCacheMarks(first));
});

test('repeated ids, lone surrogates and broken JSON from the model leave the history valid', async () => {
  await using project = await createProject();
  const agent = project.start(GO);
  const call = (command, more) => ({ ...toolUse('Bash', { command }), id: 'call_0', ...more });
  const { results } = await agent.answer((exchange) =>
    exchange.reply([
      'half \ud83d',
      call('echo one'),
      call('echo two', { json: '{"command": "echo' }),
      call('echo three', { input: { command: 'echo three', description: '\udc00' } }),
    ]),
  );
  expect(results.map(({ text }) => text.trim())).toEqual(['one', expect.stringContaining('not a valid JSON'), 'three']);
});

describe('retries', () => {
  test('every kind of fault is retried visibly, and no call runs before its reply is whole', async () => {
    await using project = await createProject({ settings: { stallTimeoutMs: 1500 } });
    const agent = project.start(GO);
    const count = toolUse('Bash', { command: 'echo ran >> count' });
    const faults = [
      (exchange) => exchange.fail(429, 'rate_limit_error', 'Slow down', { 'retry-after': '0.2' }),
      (exchange) => exchange.fail(529, 'overloaded_error', 'Overloaded'),
      (exchange) => [exchange.send(count), exchange.fail(500, 'api_error', 'Internal error')],
      (exchange) => [exchange.send(count), exchange.cut()],
      (exchange) => exchange.send(count),
    ];
    for (const fault of faults) {
      const before = historyOf(await agent.request());
      expect(historyOf(await agent.answer(fault))).toBe(before);
      await agent.call('Bash', { command: 'true' });
    }
    await agent.answer((exchange) => exchange.reply([count]));
    const { code, stderr } = await agent.finish();
    expect([code, project.workspace.read('count')]).toEqual([0, 'ran\n']);
    expect(stderr).toMatch(/Slow down. Retrying in 0.2 s.*Overloaded.*Internal error.*ended early.*stalled/s);
  });

  test.each([
    [401, 'authentication_error', 'invalid x-api-key', 'Check ANTHROPIC_API_KEY'],
    [404, 'not_found_error', 'model: nope', '--model'],
    [400, 'invalid_request_error', 'Your credit balance is too low', 'credit balance'],
    [429, 'rate_limit_error', 'Later', 'Try again in 60 minutes'],
  ])('%d ends the run with its cause and remedy', async (status, type, message, said) => {
    await using project = await createProject({
      respond: (exchange) => exchange.fail(status, type, message, { 'retry-after': '3600' }),
    });
    expect(await project.run(GO)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(said) });
  });

  test('a server that is not there is named', async () => {
    await using project = await createProject();
    project.server.close();
    expect((await project.run(GO)).stderr).toMatch(/Cannot reach http:\/\/127.*--base-url.*Gave up/);
  });

  test('a page that is not the API, or a key that cannot be sent, ends with its cause', async () => {
    await using project = await createProject();
    using page = Bun.serve({
      hostname: '127.0.0.1',
      port: 0,
      fetch: () => new Response('<p>Log in', { headers: { 'content-type': 'text/html' } }),
    });
    const [wrongUrl, brokenKey] = await Promise.all([
      project.run([...GO, '--base-url', page.url.origin]),
      project.run([...GO, '--sandbox', 'off'], { env: { ANTHROPIC_API_KEY: 'dummy\nkey' } }),
    ]);
    expect(wrongUrl.stderr).toMatch(/text\/html, not a Messages API.*--base-url.*after 4 tries/s);
    expect(brokenKey.stderr).toMatch(/^helve: ANTHROPIC_API_KEY holds a line break/);
  });

  test('a whole reply counts although its connection stays open', async () => {
    await using project = await createProject({ respond: (exchange) => exchange.reply('Whole.') });
    using proxy = Bun.serve({
      hostname: '127.0.0.1',
      port: 0,
      async fetch(request) {
        if (request.method !== 'POST') return new Response('', { status: 404 });
        const reply = await fetch(`${project.server.url}/v1/messages`, { method: 'POST', body: await request.text() });
        const bytes = await reply.bytes();
        return new Response(new ReadableStream({ start: (stream) => stream.enqueue(bytes) }));
      },
    });
    expect(await project.run([...GO, '--base-url', proxy.url.origin])).toMatchObject({
      stdout: 'Whole.\n',
      stderr: expect.not.stringContaining('Retrying'),
    });
  });

  test("an older model's limits are learnt from its refusals", async () => {
    await using project = await createProject();
    const agent = project.start(GO);
    const refuse = (message) => agent.answer((exchange) => exchange.fail(400, 'invalid_request_error', message));
    await refuse('adaptive thinking is not supported on this model');
    const { request } = await refuse('max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens');
    expect([request.thinking, request.max_tokens]).toEqual([undefined, 8192]);
  });
});

describe('stop reasons', () => {
  test('a call cut short never runs, though the whole ones before it do', async () => {
    await using project = await createProject();
    const write = (file_path) => toolUse('Write', { file_path, content: 'x' });
    const { results } = await project
      .start(GO)
      .answer((exchange) => exchange.reply([write('whole'), write('cut')], { stopReason: 'max_tokens' }));
    expect(results[1].text).toContain('cut off');
    expect(project.workspace.sh('ls')).toBe('whole');
  });

  test('a call that is cut short again and again ends the turn', async () => {
    await using project = await createProject({
      respond: (exchange) => exchange.reply([toolUse('Write', { file_path: 'a' })], { stopReason: 'max_tokens' }),
    });
    expect(await project.run(GO)).toMatchObject({ code: 1, stderr: expect.stringContaining('keep being cut off') });
  });

  test.each(['max_tokens', 'pause_turn'])('an answer stopped by %s goes on', async (stopReason) => {
    await using project = await createProject();
    const agent = project.start(GO);
    await agent.answer((exchange) => exchange.reply('One half, ', { stopReason }));
    expect((await agent.finish('and the other.')).stdout).toBe('One half, and the other.\n');
  });

  test('an empty reply is asked for again, once', async () => {
    await using project = await createProject();
    const agent = project.start(GO);
    expect(historyOf(await agent.answer((exchange) => exchange.reply([])))).toContain('reply was empty');
    expect(await agent.finish(' ')).toMatchObject({ code: 1, stderr: expect.stringContaining('empty replies') });
  });

  test('a refusal runs nothing', async () => {
    await using project = await createProject({
      respond: (exchange) => exchange.reply([toolUse('Bash', { command: 'touch made' })], { stopReason: 'refusal' }),
    });
    expect(await project.run(GO)).toMatchObject({ code: 1, stderr: expect.stringContaining('refused') });
    expect(project.workspace.exists('made')).toBe(false);
  });
});
