import { expect, test } from 'bun:test';
import { statSync } from 'node:fs';
import { createWorkspace } from '@helve/testkit';
import { createInspector } from '../src/inspector.ts';

test.each([
  ['link/../x', 'deep/x'],
  ['link/new/file', 'deep/er/new/file'],
  ['dangling', 'deep/not/yet'],
  ['missing/../link/./file', 'deep/er/file'],
  ['absolute//er/', 'deep/er'],
  ['~/notes', '../home/notes'],
  ['~notes', '~notes'],
])('%s resolves to %s', (path, expected) => {
  using workspace = createWorkspace({ files: { 'deep/er/file': '' } });
  workspace.sh('ln -s deep/er link; ln -s link/../not/yet dangling; ln -s "$PWD/deep" absolute');
  expect(createInspector(workspace.env).realPath(path, workspace.dir)).toBe(workspace.path(expected));
});

test('a loop of links ends in a path that cannot be opened', () => {
  using workspace = createWorkspace();
  workspace.sh('ln -s a b; ln -s b a');
  const path = createInspector(workspace.env).realPath('a/x', workspace.dir);
  expect(() => statSync(path)).toThrow('ELOOP');
});

test('kinds and entries', () => {
  using workspace = createWorkspace({ files: { 'folder/file': '' } });
  workspace.sh('mkfifo pipe; ln -s file folder/link');
  const { kindOf, entries } = createInspector(workspace.env);
  const kinds = ['folder', 'folder/link', 'pipe', 'missing', 'pipe/below'].map((name) => kindOf(workspace.path(name)));
  expect(kinds).toEqual(['folder', 'file', 'special', undefined, undefined]);
  expect(entries(workspace.path('folder'))).toContainEqual({ name: 'link', isFolder: false, isLink: true });
  expect(entries(workspace.path('missing'))).toEqual([]);
});

test("git runs none of the repository's programs", async () => {
  using workspace = createWorkspace({ files: { a: 'one\n', '.gitattributes': 'a filter=x=y diff=z\n' }, git: true });
  for (const key of ['filter.x=y.clean', 'core.fsmonitor', 'diff.z.textconv', 'diff.external']) {
    workspace.git('config', key, 'touch ran; cat');
  }
  workspace.git('config', 'filter.x=y.required', 'true');
  workspace.write('a', 'two\n');
  const { git } = createInspector(workspace.env);
  expect(await git(['status', '--porcelain'], workspace.dir)).toBe(' M a\n');
  expect(await git(['diff'], workspace.dir)).toContain('+two');
  expect(workspace.exists('ran')).toBe(false);
});

test('git gives nothing if it fails or is missing', async () => {
  using workspace = createWorkspace();
  expect(await createInspector(workspace.env).git(['status'], workspace.dir)).toBeUndefined();
  expect(await createInspector({ PATH: workspace.home }).git(['version'], workspace.dir)).toBeUndefined();
});
