import { expect, setDefaultTimeout, test } from 'bun:test';
import fs from 'node:fs';
import { createWorkspace } from '@helve/testkit';
import { workspaceId } from '../src/agent/workspace-id.ts';
import { relocate } from '../src/setup/settings/trust.ts';
import { createProject, historyOf } from './support/cli.ts';

setDefaultTimeout(60_000);

test('the id follows a moved folder, and neither a copy nor a new folder at the old path gets it', () => {
  using workspace = createWorkspace();
  const idOf = (name) => workspaceId(workspace.path(name), workspace.home);
  workspace.sh('mkdir a');
  expect(idOf('a')).toBe(workspace.path('a'));
  workspace.sh('mv a b; cp -a b copy; mkdir a');
  const ids = ['a', 'copy', 'b'].map(idOf);
  expect(ids).toEqual([expect.stringContaining('/a#'), workspace.path('copy'), workspace.path('a')]);
  expect(['a', 'copy', 'b'].map(idOf)).toEqual(ids);
});

test('the sample of version 1 opens', () => {
  using workspace = createWorkspace();
  workspaceId(workspace.dir, workspace.home);
  const [name] = fs.readdirSync(`${workspace.home}/workspaces`);
  fs.copyFileSync(`${import.meta.dir}/samples/workspace-v1.json`, `${workspace.home}/workspaces/${name}`);
  expect(workspaceId(workspace.dir, workspace.home)).toBe('/home/user/project');
});

test('a trusted grant that leaves the project does not move with it, but a restriction does', () => {
  const entries = [
    { key: 'permissions.additionalDirectories', value: '../lib', source: '/a/.helve/settings.json' },
    { key: 'permissions.allow', value: 'Bash(go test ./...)', source: '/a/.helve/settings.json' },
    { key: 'permissions.deny', value: 'Read(../keys)', source: '/a/.helve/settings.json' },
  ];
  const moved = entries.slice(1).map((entry) => ({ ...entry, source: '/b/c/.helve/settings.json' }));
  expect(relocate(entries, '/a', '/b/c')).toEqual(moved);
});

test('after a move, the conversation, the trust and undo still work, and the model is told', async () => {
  const files = { 'a.txt': 'a\n', '.helve/settings.json': '{"permissions": {"allow": ["Bash"]}}' };
  await using project = await createProject({ files });
  const first = project.start(['-p', 'Remember the walnut.', '--trust']);
  await first.call('Bash', { command: 'echo b > a.txt' });
  await first.finish();
  const cwd = `${project.workspace.dir}-moved`;
  fs.renameSync(project.workspace.dir, cwd);

  const second = project.start(['-p', 'More.', '-c'], { cwd });
  expect(historyOf(await second.request())).toMatch(/walnut.*was moved from \S+project to \S+project-moved/);
  expect((await second.finish()).stderr).not.toContain('trust');
  expect((await project.run(['undo'], { cwd })).code).toBe(0);
  expect(fs.readFileSync(`${cwd}/a.txt`, 'utf8')).toBe('a\n');
});
