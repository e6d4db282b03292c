import { expect, test } from 'bun:test';
import { effect } from '@helve/core';
import { PERMISSION_MODES } from '../src/main.ts';
import { createProject } from './support.ts';

const { policyWith, tempDir } = createProject();
const commit = [effect.exec(['git', 'commit'])];
const onMain = [...commit, effect.grant('branch:main', 'main is protected.')];
const decisionOf = async (setup, ...call) => (await policyWith(setup).call(...call)).decision;

// The modes are default, acceptEdits, auto, plan, dontAsk and bypassPermissions.
test.each([
  ['a read', 'allow allow allow allow allow allow', [effect.read('a.txt')], { isReadOnly: true }],
  ['a question', 'allow allow allow allow allow allow', [], { isReadOnly: true }],
  ['a read that requires permission', 'ask ask ask ask deny allow', [], { isReadOnly: true, requiresPermission: true }],
  ['a temporary file', 'allow allow allow allow allow allow', [effect.write(`${tempDir}/x.pem`)]],
  ['an edit', 'ask allow allow deny deny allow', [effect.write('a.txt')]],
  ['a command', 'ask ask allow ask deny allow', [effect.shell('make')]],
  ['a command with no sandbox', 'ask ask ask deny deny allow', [effect.shell('make')], { hasSandbox: false }],
  ['a program', 'ask ask allow deny deny allow', commit],
  ['a program with no sandbox', 'ask ask ask deny deny allow', commit, { hasSandbox: false }],
  ['a program beside an edit', 'ask ask allow deny deny allow', [...commit, effect.write('a.txt')]],
  ['a program outside the sandbox', 'ask ask ask deny deny deny', [effect.exec(['x'], { unsandboxed: true })]],
  ['a grant', 'ask ask ask deny deny allow', onMain],
  ['no declared effect', 'ask ask ask deny deny allow', []],
])('each mode on %s', async (_, decisions, effects, callInfo = {}) => {
  const found = await Promise.all(PERMISSION_MODES.map((mode) => decisionOf({ mode }, 'Tool', effects, callInfo)));
  expect(found.join(' ')).toBe(decisions);
});

test('a grant needs a rule of its own, and the verdict names it', async () => {
  expect(await policyWith({ allow: ['GitCommit'] }).call('GitCommit', onMain)).toMatchObject({
    decision: 'ask',
    reasons: ['main is protected.'],
    suggestions: [{ list: 'allow', rule: 'GitCommit(branch:main)' }],
  });
  const allow = ['GitCommit', 'GitCommit(branch:*)'];
  expect(await decisionOf({ allow }, 'GitCommit', onMain)).toBe('allow');
  expect(await decisionOf({ allow: allow.slice(1) }, 'GitCommit', onMain)).toBe('ask');
  expect(await decisionOf({ allow, deny: ['GitCommit(branch:main)'] }, 'GitCommit', onMain)).toBe('deny');
  expect(await decisionOf({ allow, deny: ['GitCommit(branch:main)'] }, 'GitCommit', commit)).toBe('allow');
});

test('the unsandboxed grant lets a program run outside the sandbox', async () => {
  const outside = effect.exec(['git', 'commit'], { unsandboxed: true });
  const { policy, callInfo } = policyWith({ allow: ['GitCommit(unsandboxed)'] });
  expect((await policy.judgeUndeclared(outside, { ...callInfo, tool: 'GitCommit' })).decision).toBe('allow');
  expect((await policy.judgeUndeclared(outside, { ...callInfo, tool: 'Other' })).decision).toBe('ask');
  expect(await policy.confine(outside, callInfo)).toEqual({ sandboxed: false });
});

test.each([
  ['mcp__git', 'allow'],
  ['mcp__git__*', 'allow'],
  ['mcp__git__log', 'allow'],
  ['mcp__gi', 'ask'],
  ['mcp__git__lo', 'ask'],
])('%s on mcp__git__log is %s', async (rule, decision) => {
  expect(await decisionOf({ allow: [rule] }, 'mcp__git__log', [])).toBe(decision);
});

test('deny beats ask, and ask beats allow, for a read-only tool too', async () => {
  const call = ['Grep', [effect.search('.')], { isReadOnly: true }];
  expect(await decisionOf({ allow: ['Grep'], ask: ['Grep'] }, ...call)).toBe('ask');
  expect(await decisionOf({ ask: ['Grep'], deny: ['Grep'], mode: 'bypassPermissions' }, ...call)).toBe('deny');
});

test('a change of mode and added rules take effect', async () => {
  const { policy, callInfo, write } = policyWith();
  policy.addRules([{ list: 'allow', rule: 'Edit' }]);
  expect([(await write('a.txt')).decision, policy.rules.allow]).toEqual(['allow', ['Edit']]);
  callInfo.mode = 'plan';
  expect((await write('a.txt')).decision).toBe('deny');
});
