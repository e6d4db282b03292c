import { expect, test } from 'bun:test';
import { createWorkspace } from '@helve/testkit';
import { findRepository } from '../src/main.ts';

test('agrees with git in a subfolder, a linked worktree and a submodule', () => {
  using space = createWorkspace({ git: true, files: { 'src/a': '' } });
  space.sh('git worktree add -q ../linked; git -c protocol.file.allow=always submodule add -q "$PWD" module');
  for (const folder of ['src', '../linked/src', 'module/src'].map(space.path)) {
    const flags = ['--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
    const [top, gitDir, commonDir] = space.git('-C', folder, 'rev-parse', ...flags).split('\n');
    expect(findRepository(folder)).toEqual({ top, gitDir, commonDir });
  }
});

test('finds nothing outside a repository, and does not block on a pipe named .git', () => {
  using space = createWorkspace();
  expect(findRepository(space.dir)).toBeUndefined();
  space.sh('mkfifo .git');
  expect(findRepository(space.dir).gitDir).toBe(space.path('.git'));
});
