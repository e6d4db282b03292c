import { describe, expect, test } from 'bun:test';
import { effect, ToolError } from '@helve/core';
import { createHarness } from '@helve/testkit';
import { z } from 'zod';
import { tool } from './support.ts';

describe('every call gets one result', () => {
  test('an unknown tool lists the known ones', async () => {
    await using harness = createHarness({ tools: [tool({ execute: () => 'ran' })] });
    expect(await harness.run('Teleport', {})).toMatchObject({
      isError: true,
      text: expect.stringMatching(/Teleport.*Probe/),
    });
  });

  test('bad input names the field and what the tool takes', async () => {
    const inputSchema = z.object({ command: z.string(), timeout: z.number().optional() });
    await using harness = createHarness({ tools: [tool({ inputSchema, execute: () => 'ran' })] });
    expect((await harness.run('Probe', { cmd: 'ls' })).text).toMatch(
      /- command: .*\nProbe takes \{ command, timeout\? \}/,
    );
  });

  test.each(['isReadOnly', 'isConcurrencySafe', 'effects', 'validateInput', 'preview', 'execute'])(
    'a throw in %s',
    async (hook) => {
      const broken = tool({
        execute: () => 'ran',
        [hook]() {
          throw new Error('boom');
        },
      });
      await using harness = createHarness({ tools: [broken], permissions: { ask: ['Probe'] }, approve: () => true });
      expect(await harness.run('Probe', {})).toMatchObject({ isError: true, text: 'Probe failed unexpectedly: boom' });
    },
  );

  test.each([
    [() => Promise.reject(new ToolError('Do this instead.')), true, 'Do this instead.'],
    [() => undefined, true, 'returned no content'],
    [() => ' \n', false, '(no output)'],
    [() => ({ content: [{ type: 'text', text: 'half \ud83d' }] }), false, 'half \ufffd'],
  ])('what a tool gives is made fit to send (%#)', async (execute, isError, text) => {
    await using harness = createHarness({ tools: [tool({ execute })] });
    expect(await harness.run('Probe', {})).toMatchObject({ isError, content: expect.stringContaining(text) });
  });

  test('a tool that ignores an abort is left behind, and so are the calls that wait', async () => {
    const controller = new AbortController();
    const deaf = tool({ isReadOnly: true, execute: () => new Promise(() => controller.abort()) });
    await using harness = createHarness({ tools: [deaf] });
    const results = await Promise.all([1, 2].map(() => harness.run('Probe', {}, { signal: controller.signal })));
    expect(results.map(({ text }) => text)).toEqual([
      expect.stringContaining('before it finished'),
      expect.stringContaining('before it started'),
    ]);
  });
});

test('long output is bounded, and the whole of it is in a file that can be read unasked', async () => {
  const whole = `head${'😀'.repeat(100_000)}tail`;
  const reader = tool({
    name: 'Length',
    isReadOnly: true,
    execute: async ({ path }, { files }) => String((await files.readBytes(path)).length),
  });
  await using harness = createHarness({ tools: [tool({ execute: () => whole }), reader] });
  const { text } = await harness.run('Probe', {});
  expect(text).toMatch(/^head.*tail$/s);
  expect(text.length).toBeLessThan(31_000);
  const [, path] = /is in (\S+): read/.exec(text);
  expect((await harness.run('Length', { path })).text).toBe(String(Buffer.byteLength(whole)));
});

test('safe neighbours overlap, and the rest run alone and in order', async () => {
  const log = [];
  const overlap = Promise.withResolvers();
  const step = tool({
    isConcurrencySafe: ({ name }) => name.startsWith('read'),
    async execute({ name }) {
      log.push(`+${name}`);
      if (name === 'read2') overlap.resolve();
      await (name === 'read1' ? overlap.promise.then(() => Bun.sleep(5)) : Bun.sleep(0));
      log.push(`-${name}`);
      return name;
    },
  });
  await using harness = createHarness({ tools: [step] });
  await Promise.all(['read1', 'read2', 'write1', 'write2', 'read3'].map((name) => harness.run('Probe', { name })));
  expect(log.join(' ')).toBe('+read1 +read2 -read2 -read1 +write1 -write1 +write2 -write2 +read3 -read3');
});

test('progress arrives as it is yielded', async () => {
  const staged = tool({
    async *call() {
      yield 'first';
      yield { output: 'second' };
      return { content: 'done', data: { steps: 2 } };
    },
  });
  await using harness = createHarness({ tools: [staged] });
  expect(await harness.run('Probe', {})).toMatchObject({
    progress: [{ message: 'first' }, { output: 'second' }],
    data: { steps: 2 },
  });
});

describe('approval', () => {
  const asking = (parts, options) =>
    createHarness({ tools: [tool({ execute: () => 'ran', ...parts })], permissions: {}, ...options });

  test('with nobody to ask, the denial names the rule', async () => {
    await using harness = asking();
    expect(await harness.run('Probe', {})).toMatchObject({
      denied: true,
      text: expect.stringContaining('add Probe to permissions.allow'),
    });
  });

  test.each([[() => false], [() => undefined], [() => 'yes'], [() => ({})], [() => Promise.reject(new Error('gone'))]])(
    'anything but a clear yes denies (%#)',
    async (approve) => {
      await using harness = asking({}, { approve });
      expect((await harness.run('Probe', {})).denied).toBe(true);
    },
  );

  test('"always" holds from then on, and is handed over for saving', async () => {
    const saved = [];
    await using harness = asking({}, { saveRules: (rules) => saved.push(...rules) });
    await harness.run('Probe', {}, { approve: () => ({ allow: true, always: true }) });
    expect(saved).toEqual([{ list: 'allow', rule: 'Probe' }]);
    expect((await harness.run('Probe', {})).text).toBe('ran');
  });

  test('an "always" in the middle of a call is saved after it, so that undo does not take it for its work', async () => {
    const events = [];
    const probe = tool({
      effects: () => [effect.write('a.txt')],
      async execute(_, { files }) {
        await files.write('a.txt', 'a');
        await files.write('b.txt', 'b');
        events.push('finished');
        return 'ran';
      },
    });
    await using harness = createHarness({
      tools: [probe],
      permissions: { allow: ['Edit(a.txt)'] },
      approve: () => ({ allow: true, always: true }),
      saveRules: () => events.push('saved'),
    });
    expect((await harness.run('Probe', {})).text).toBe('ran');
    await harness.runtime.close();
    expect(events).toEqual(['finished', 'saved']);
  });

  test('an invalid call is refused without troubling the user', async () => {
    const asked = [];
    await using harness = asking(
      { validateInput: () => ({ ok: false, message: 'No.' }) },
      { approve: (request) => asked.push(request) },
    );
    expect([(await harness.run('Probe', {})).text, asked]).toEqual(['No.', []]);
  });

  test('a call stops if what was previewed has changed', async () => {
    let state = 'as shown';
    const look = () => state;
    const approve = () => {
      state = 'changed';
      return true;
    };
    await using harness = asking({ preview: (input, context) => ({ text: context.once(look, input) }) }, { approve });
    expect((await harness.run('Probe', {})).text).toContain('changed while they were deciding');
  });

  test('only the user can override: no rule, mode or typed call does', async () => {
    const validateInput = () => ({ ok: false, message: 'Looks like a secret.', overridable: true });
    await using harness = asking({ validateInput }, { permissions: { allow: ['Probe'] } });
    expect((await harness.run('Probe', {}, { approved: true })).text).toBe('Looks like a secret.');
    expect((await harness.run('Probe', {}, { approve: ({ kind }) => kind === 'override' })).text).toBe('ran');
    harness.runtime.mode = 'bypassPermissions';
    expect((await harness.run('Probe', {}, { approve: () => true })).text).toBe('Looks like a secret.');
  });

  test('an abort ends a question that is never answered', async () => {
    const controller = new AbortController();
    await using harness = asking({}, { approve: () => new Promise(() => controller.abort()) });
    expect((await harness.run('Probe', {}, { signal: controller.signal })).text).toContain('interrupted');
    expect((await harness.run('Probe', {}, { approve: () => true })).text).toBe('ran');
  });
});
