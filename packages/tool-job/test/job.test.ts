import { expect, setDefaultTimeout, test } from 'bun:test';
import { buildTool, effect } from '@helve/core';
import { createHarness, describeConformance } from '@helve/testkit';
import { z } from 'zod';
import { jobTool } from '../src/main.ts';

setDefaultTimeout(60_000);

describeConformance(jobTool, { test, input: { action: 'list' } });

const startTool = buildTool({
  name: 'Start',
  description: 'Starts a job.',
  inputSchema: z.object({ command: z.string() }),
  effects: ({ command }) => [effect.shell(command)],
  execute: async ({ command }, { jobs }) => (await jobs.start(command)).id,
});

async function withJob(command) {
  const harness = createHarness({ tools: [startTool, jobTool], permissions: { allow: ['Start', 'Bash'] } });
  const { text: id } = await harness.run('Start', { command });
  const job = async (action, more, options) => (await harness.run('Job', { action, id, ...more }, options)).text;
  return Object.assign(harness, { job });
}

const UNTIL_GO = 'until [ -e go ]; do sleep 0.02; done';

test('each read returns only new output, and never splits a character', async () => {
  await using h = await withJob(String.raw`printf 'ready\n\xe4'; ${UNTIL_GO}; printf '\xb8\xad'; exit 3`);
  expect(await h.job('wait', { until: 'ready' })).toBe('ready\n[job1: running]');
  expect(await h.job('read')).toBe('(no new output)\n[job1: running]');
  h.workspace.write('go', '');
  expect(await h.job('wait')).toBe('中\n[job1: exited with code 3]');
});

test('a wait that times out or is interrupted leaves the job running', async () => {
  await using h = await withJob('echo one; sleep 99');
  const controller = new AbortController();
  await h.job('wait', {}, { signal: controller.signal, onProgress: ({ output }) => output && controller.abort() });
  expect(await h.job('wait', { timeout: 50 })).toContain('job1: running');
  expect(await h.job('list')).toBe('job1 (running): echo one; sleep 99');
});

test('stop lets the job clean up, and gives its last output', async () => {
  await using h = await withJob("trap 'echo bye; exit' TERM; echo ready; sleep 99 & wait");
  await h.job('wait', { until: 'ready' });
  expect(await h.job('stop')).toBe('bye\n[job1: stopped]');
  expect(h.runtime.runningJobs()).toBe(0);
});

test('a job that puts its work in the background still runs, and can be read and stopped', async () => {
  await using h = await withJob(`(${UNTIL_GO}; echo late; sleep 99) &`);
  expect(await h.job('wait', { timeout: 300 })).toContain('job1: running');
  h.workspace.write('go', '');
  expect(await h.job('wait', { until: 'late' })).toBe('late\n[job1: running]');
  expect(await h.job('stop')).toContain('job1: stopped');
});

test('a large unread output keeps its start and end', async () => {
  await using h = await withJob('echo first; seq 1000000; echo last');
  const text = await h.job('wait');
  expect(text).toMatch(/^first\n.*left out.*\nlast\n\[job1: exited with code 0\]\n\[The whole output is in /s);
  expect(text.length).toBeLessThan(30_000);
});

test('a wrong or missing id is explained', async () => {
  await using h = await withJob('true');
  expect(await h.job('read', { id: 'job9' })).toContain('The jobs are: job1');
  expect(await h.job('stop', { id: undefined })).toContain("needs the job's id");
});
