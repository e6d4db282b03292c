import { expect, test } from 'bun:test';
import { createWorkspace } from '@helve/testkit';
import { workspaceId, workspacesAround } from '../src/agent/workspace-id.ts';

test.each([
  ['app', ['app', 'app/src/deep']],
  ['app/src', ['app/src', 'app', 'app/src/deep']],
  ['app/lib', ['app/lib', 'app']],
  ['app/nested', ['app/nested']],
  ['plain/sub', ['plain']],
  ['plain', ['plain']],
])('in %s, undo considers %j', (start, expected) => {
  using workspace = createWorkspace();
  workspace.sh('mkdir -p app/{src/deep,lib,nested} plain/sub; git init -q app; git init -q app/nested');
  for (const name of ['.', 'app/src/deep', 'app/nested', 'plain']) workspaceId(workspace.path(name), workspace.home);
  expect(workspacesAround(workspace.path(start), workspace.home)).toEqual(expected.map((name) => workspace.path(name)));
});
