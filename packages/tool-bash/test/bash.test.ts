import { afterAll, expect, setDefaultTimeout, test } from 'bun:test';
import { createHarness, describeConformance, hasSandbox } from '@helve/testkit';
import { bashTool } from '../src/main.ts';

setDefaultTimeout(60_000);

describeConformance(bashTool, { test, input: { command: 'touch made.txt' } });

const harness = createHarness({ tools: [bashTool], files: { 'a.txt': 'a\n', 'b.txt': 'b\n' }, git: true });
afterAll(() => harness.close());
const bash = (command, more, options) => harness.run('Bash', { command, ...more }, options);

test.each([
  ['echo hello', 'hello', false],
  ['true', '(no output)', false],
  ['echo out; echo err >&2; exit 47', 'out\nerr\n[Exit code 47]', true],
  ['kill -9 $$', '(no output)\n[Killed by SIGKILL]', true],
  ['grep z a.txt', '(no output)\n[Exit code 1: no match]', false],
])('%s', async (command, text, isError) => {
  expect(await bash(command)).toMatchObject({ text, isError });
});

test.each([
  'cat a.txt | grep z',
  'cd . && LC_ALL=C grep z a.txt 2>/dev/null',
  'echo start; diff a.txt b.txt',
  'git -C . grep z',
  '[ -f missing ]',
])('exit code 1 from %s is a normal result', async (command) => {
  expect(await bash(command)).toMatchObject({ isError: false, data: { ending: { code: 1 } } });
});

test.each([
  'grep z missing.txt',
  'false && grep a a.txt',
  'grep a a.txt; false',
  'grep a < missing.txt',
  'cd missing && grep a a.txt',
  'set -e; false; grep a a.txt',
  'false || exit 1; grep a a.txt',
])('%s is a failure', async (command) => {
  expect((await bash(command)).isError).toBe(true);
});

test('a timeout keeps the output, and says what to do', async () => {
  const { text, isError } = await bash('echo early; sleep 99', { timeout: 1000 });
  expect(text).toMatch(/^early\n\[Timed out after 1000 ms.*run_in_background/);
  expect(isError).toBe(true);
});

test('an interrupt keeps the output', async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: ({ output }) => output && controller.abort() };
  expect(await bash('echo early; sleep 99', {}, options)).toMatchObject({
    text: expect.stringContaining('early'),
    isError: true,
  });
});

test('an empty command and an overlong timeout are refused', async () => {
  expect((await bash(' \n')).text).toContain('empty');
  expect((await bash('true', { timeout: 600_001 })).text).toContain('at most 600000');
});

const sandboxTest = test.skipIf(!(await hasSandbox()));

sandboxTest('leaving the sandbox is suggested, and needs an approval of its own', async () => {
  harness.workspace.write('script.sh', 'touch ../outside\n');
  expect((await bash('bash script.sh')).text).toContain('dangerouslyDisableSandbox');
  expect((await bash('bash script.sh', { dangerouslyDisableSandbox: true })).denied).toBe(true);
  expect(harness.workspace.exists('../outside')).toBe(false);
  await bash('bash script.sh', { dangerouslyDisableSandbox: true }, { approve: () => true });
  expect(harness.workspace.exists('../outside')).toBe(true);
});

test('a background command returns its id immediately', async () => {
  expect((await bash('sleep 99', { run_in_background: true })).data).toEqual({ kind: 'background', jobId: 'job1' });
  expect(harness.runtime.runningJobs()).toBe(1);
});

test('activating an environment says that it will not last', async () => {
  harness.workspace.write('my env/bin/activate', 'export VIRTUAL_ENV=here\n');
  for (const command of ['source "my env/bin/activate"', "cd 'my env' && . bin/activate && cd .."]) {
    expect((await bash(command)).text).toContain('lasts only for this call');
  }
  expect((await bash('echo source bin/activate')).text).not.toContain('lasts only');
});

test.each([20_000, 200_000])('the failures among %i lines of output are kept', async (lines) => {
  await using harness = createHarness({ tools: [bashTool], approve: () => true });
  const failures = ['not ok 7 - adds', 'src/a.ts(1,1): error TS2322: Wrong type', 'TypeError: x is undefined'];
  const middle = [...failures, 'ok 8 - reports an error in the input', '  ✔ prints error: on stderr']
    .map((line) => `echo '${line}'`)
    .join('; ');
  const { text } = await harness.run('Bash', { command: `seq ${lines / 2}; ${middle}; seq ${lines / 2}; exit 3` });
  expect(text).toContain(`report failures:]\n${failures.join('\n')}\n`);
  expect([text.includes('ok 8'), text.includes('✔'), text.length < 30_000]).toEqual([false, false, true]);
});
