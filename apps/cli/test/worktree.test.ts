import { expect, setDefaultTimeout, test } from 'bun:test';
import { createWorkspace } from '@helve/testkit';
import { enterWorktree } from '../src/setup/worktree.ts';
import { createProject } from './support/cli.ts';

setDefaultTimeout(60_000);

test('it runs in a new worktree with the local settings and their trust, and reuses it', async () => {
  await using project = await createProject({ files: { 'a.txt': 'a\n', '.gitattributes': '* filter=x\n' }, git: true });
  const { workspace } = project;
  const mark = `touch ${workspace.home}/ran`;
  workspace.write('.helve/settings.local.json', '{"permissions": {"allow": ["Bash"]}}');
  workspace.write('.helve/.gitignore', '*\n');
  await project.run(['tool', '--trust']);
  workspace.write('.git/hooks/post-checkout', `#!/bin/sh\n${mark}\n`, 0o755);
  workspace.write('.git/more', `[filter "x"]\nsmudge = ${mark}\n`);
  workspace.git('config', 'includeIf.onbranch:fix.path', workspace.path('.git/more'));

  for (const _ of [1, 2]) {
    const agent = project.start(['-p', 'Go.', '--worktree', 'fix']);
    await agent.call('Bash', { command: 'git branch --show-current >> a.txt' });
    expect((await agent.finish()).stderr).not.toContain('trust');
  }
  expect(workspace.read('../project.worktrees/fix/a.txt')).toBe('a\nfix\nfix\n');
  expect([workspace.git('status', '--porcelain'), workspace.exists('../home/ran')]).toEqual(['', false]);
});

test('what cannot be done is refused with its cause', async () => {
  using workspace = createWorkspace();
  const refusal = (name) => expect(enterWorktree(name, workspace.dir, () => {})).rejects;
  for (const name of ['', '-f', '../x', 'a/b', 'a b', 'a..b', 'a.lock', 'a.', 'HEAD']) {
    await refusal(name).toThrow('cannot name both');
  }
  await refusal('fix').toThrow('needs a git repository');
  workspace.git('init', '-q');
  await refusal('fix').toThrow('has no commits');
  workspace.sh('git commit -q --allow-empty -m First; mkdir -p ../project.worktrees/taken');
  await refusal('work').toThrow('branch work already exists');
  await refusal('taken').toThrow('not a worktree of this repository');
});
