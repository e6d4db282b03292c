import { expect, test } from 'bun:test';
import { realpathSync } from 'node:fs';
import { createWorkspace } from '@helve/testkit';
import { findBash, findTrustedProgram, oldBashVersion } from '../src/main.ts';

/** The workspace is `app`, a subfolder of a repository. Each listed folder holds a program named `tool`. */
function setUp(...folders) {
  const space = createWorkspace({ git: true, files: { 'app/a': '' } });
  for (const folder of folders) space.write(`${folder}/tool`, '#!/bin/sh\n', 0o755);
  const writableFolders = [space.path('app'), space.path('../added')];
  const find = (name, path, options = { writableFolders }) => {
    const env = { PATH: path.map((folder) => (folder[0] === '/' ? folder : space.path(folder))).join(':') };
    return findTrustedProgram(name, { env: { ...env, TMPDIR: space.path('../temp') }, ...options });
  };
  return Object.assign(space, { find });
}

const systemShell = `${realpathSync('/bin')}/sh`;

test.each(['app/.venv/bin', '.venv/bin', '.git/bin', '../added/bin', '../temp/bin'])('skips %s', (folder) => {
  using space = setUp(folder, '../safe');
  expect(space.find('tool', [folder])).toBeUndefined();
  expect(space.find('tool', [folder, '../safe'])).toBe(space.path('../safe/tool'));
});

test('a nested .git does not hide the repository around the workspace', () => {
  using space = setUp('.venv/bin');
  space.sh('git init -q app');
  expect(space.find('tool', ['.venv/bin'])).toBeUndefined();
});

test('skips links that lead into a writable folder', () => {
  using space = setUp('app/bin');
  space.sh('ln -s "$PWD/app/bin" ../folder-link; mkdir ../safe; ln -s "$PWD/app/bin/tool" ../safe/tool');
  expect(space.find('tool', ['../folder-link', '../safe'])).toBeUndefined();
});

test('a writable link is followed only to a trusted program of the same name', () => {
  using space = setUp();
  space.sh('ln -s /bin/sh app/tool; ln -s /bin/sh app/sh');
  expect(space.find('tool', ['app'])).toBeUndefined();
  expect(space.find('sh', ['app'])).toBe(systemShell);
});

test("prefers the system's copy to one from another project", () => {
  using space = setUp();
  space.write('../other/.venv/bin/sh', '#!/bin/sh\n', 0o755);
  expect(space.find('sh', ['../other/.venv/bin', '/bin'])).toBe(systemShell);
});

test('trusts only system programs when the writable folders are not known', () => {
  using space = setUp('../safe');
  expect(space.find('tool', ['../safe'], {})).toBeUndefined();
  expect(space.find('sh', ['/bin'], {})).toBe(systemShell);
});

test('a newer bash is preferred to bash 3, wherever it is on PATH, unless it is broken or untrusted', () => {
  using space = setUp();
  const banners = { '../old': '3.2.57(1)-release', '../new': '5.2.37(1)-release', 'app/bin': '5.3.0(1)-release' };
  for (const [folder, version] of Object.entries(banners))
    space.write(`${folder}/bash`, `#!/bin/sh\necho 'GNU bash, version ${version}'\n`, 0o755);
  space.write('../broken/bash', '#!/bin/sh\nexit 1\n', 0o755);
  const choose = (...folders) => {
    const env = { PATH: folders.map((each) => space.path(each)).join(':'), TMPDIR: space.path('../temp') };
    return findBash({ env, writableFolders: [space.path('app')] });
  };
  expect(choose('../old', '../new')).toBe(space.path('../new/bash'));
  expect(oldBashVersion(choose('../old', '../broken', 'app/bin'))).toBe('3.2.57');
  expect(oldBashVersion(space.path('../new/bash'))).toBeUndefined();
});
