import { expect, test } from 'bun:test';
import { createProject } from './support.ts';

const { policyWith } = createProject(undefined, 'echo s > .env');

test('a command is judged as in default mode, and the question says what plan mode changes', async () => {
  const verdict = await policyWith({ mode: 'plan' }).bash('npm test');
  expect(verdict).toMatchObject({ decision: 'ask', allowedInAuto: true });
  expect((await policyWith({ mode: 'plan', ask: ['Bash(make)'] }).bash('make')).allowedInAuto).toBe(false);
  expect(verdict.suggestions).toEqual((await policyWith().bash('npm test')).suggestions);
  expect(verdict.reasons.at(-1)).toContain('read-only workspace and no network');
  await policyWith({ mode: 'plan', allow: ['Bash(npm test)'] }).expectAll('allow', ['npm test']);
  await policyWith({ mode: 'plan', allow: ['Bash'] }).expectAll('allow', ['make', '$CC a.c', 'echo a > a.txt']);
  await policyWith({ mode: 'plan', allow: ['Bash'], deny: ['Bash(make)'] }).expectAll('deny', ['make']);
});

test('a write that no answer could allow is denied instead of asked about, and no Edit rule is offered', async () => {
  const { bash, expectAll } = policyWith({ mode: 'plan', allow: ['Bash(npm test)'] });
  expect(await bash('npm test > log')).toMatchObject({
    decision: 'deny',
    reasons: ['Plan mode is read-only, so log cannot be changed. Write in $TMPDIR, or present the plan first.'],
    suggestions: [],
  });
  await expectAll('deny', ['make >> src/log', 'ls > ../log', 'cp .env.example .env']);
  await expectAll('allow', ['npm test > "$TMPDIR/log" 2> /dev/null', 'npm test > /tmp/log']);
  await expectAll('ask', ['npm test < .env']);
});

test('no command can write or use an open network', async () => {
  const { confine } = policyWith({ mode: 'plan', allow: ['Bash'], sandbox: { network: true } });
  for (const command of ['npm test', 'ls'])
    expect(await confine(command)).toMatchObject({ sandboxed: true, writable: false, network: false });
});

test('what would run outside the sandbox is denied', async () => {
  const { bash, expectAll } = policyWith({ mode: 'plan', allow: ['Bash'], sandbox: { excludedCommands: ['make'] } });
  await expectAll('deny', ['make', 'git config user.name A']);
  for (const command of ['npm test', 'ls']) expect((await bash(command, { unsandboxed: true })).decision).toBe('deny');
});
