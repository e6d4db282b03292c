import { expect, test } from 'bun:test';
import { createWorkspace } from '@helve/testkit';
import { readClaudeUserEntries } from '../../src/setup/settings/claude.ts';
import { Unsupported } from '../../src/setup/settings/unsupported.ts';

test("an organisation's deny rules are read, and its other settings are named", () => {
  const settings = { permissions: { deny: ['Bash(curl *)'] }, forceLoginMethod: 'console' };
  using workspace = createWorkspace({ files: { 'managed.json': JSON.stringify(settings) } });
  const [source, unsupported] = [workspace.path('managed.json'), new Unsupported()];
  const entries = readClaudeUserEntries(workspace.dir, { onProblem: () => {}, unsupported }, source);
  expect(entries.filter((entry) => entry.source === source)).toMatchObject([
    { key: 'permissions.deny', value: 'Bash(curl *)' },
  ]);
  expect(unsupported.summary()).toContain('forceLoginMethod');
});
