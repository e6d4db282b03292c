import { expect, test } from 'bun:test';
import fs from 'node:fs';
import { acquireLock, appendJsonLines, helveFolder, readJsonLines, replaceFile, rewriteFile } from '@helve/system';
import { createWorkspace } from '@helve/testkit';
import { getAttributeSync, setAttributeSync } from '@napi-rs/xattr';

test('a line cut off by a crash does not damage the lines appended after it', () => {
  using workspace = createWorkspace({ files: { log: '{"a":1}\n{"b":' } });
  appendJsonLines(workspace.path('log'), [{ c: 'é'.repeat(9) }, 4]);
  const lines = [...readJsonLines(workspace.path('log'), { chunkSize: 5 })];
  expect(lines).toEqual([{ a: 1 }, undefined, { c: 'é'.repeat(9) }, 4]);
});

test('JSON Lines can be read from a byte offset', () => {
  using workspace = createWorkspace({ files: { log: '1\n2\n3' } });
  expect([...readJsonLines(workspace.path('log'), { start: 2 })]).toEqual([2, 3]);
});

test('replaceFile creates a private file and leaves no temporary file', () => {
  using workspace = createWorkspace();
  replaceFile(workspace.path('a/b'), 'one');
  replaceFile(workspace.path('a/b'), 'two');
  expect(fs.readdirSync(workspace.path('a'))).toEqual(['b']);
  expect(workspace.read('a/b')).toBe('two');
  expect(fs.statSync(workspace.path('a/b')).mode & 0o777).toBe(0o600);
});

test('a lock excludes a second holder in the same process until it is released', () => {
  using workspace = createWorkspace();
  const release = acquireLock(workspace.dir, 'first');
  expect(() => acquireLock(workspace.dir, 'first')).toThrow(`Process ${process.pid} holds the lock first.`);
  acquireLock(workspace.dir, 'second')();
  release();
  acquireLock(workspace.dir, 'first')();
  expect(fs.readdirSync(workspace.dir)).toEqual([]);
});

test('the lock of a process that has ended is released', () => {
  const { pid } = Bun.spawnSync(['true']);
  using workspace = createWorkspace({ files: { [`first.${pid}.12345`]: '' } });
  acquireLock(workspace.dir, 'first')();
  expect(fs.readdirSync(workspace.dir)).toEqual([]);
});

test('XDG variables move the folders, unless they are relative', () => {
  expect(helveFolder('data', { HOME: '/home/a', XDG_DATA_HOME: '/data' })).toBe('/data/helve');
  expect(helveFolder('data', { HOME: '/home/a', XDG_DATA_HOME: 'data' })).toBe('/home/a/.local/share/helve');
});

test('rewriteFile keeps the mode and the hard links, and leaves no temporary file', () => {
  using workspace = createWorkspace({ files: { plain: 'old', linked: 'old and long' } });
  workspace.sh('chmod 751 plain; ln linked other');
  for (const name of ['plain', 'linked']) rewriteFile(workspace.path(name), Buffer.from('new'));
  expect([workspace.read('plain'), workspace.read('other')]).toEqual(['new', 'new']);
  expect(fs.statSync(workspace.path('plain')).mode & 0o777).toBe(0o751);
  expect(fs.readdirSync(workspace.dir).sort()).toEqual(['linked', 'other', 'plain']);
});

test('rewriteFile keeps extended attributes, and still renames over a file that has none', () => {
  using workspace = createWorkspace({ files: { tagged: 'old', plain: 'old' } });
  setAttributeSync(workspace.path('tagged'), 'user.colour', 'red');
  const { ino } = fs.statSync(workspace.path('plain'));
  for (const name of ['tagged', 'plain']) rewriteFile(workspace.path(name), Buffer.from('new'));
  expect(String(getAttributeSync(workspace.path('tagged'), 'user.colour'))).toBe('red');
  expect(workspace.read('tagged')).toBe('new');
  expect(fs.statSync(workspace.path('plain')).ino).not.toBe(ino);
  expect(fs.readdirSync(workspace.dir).sort()).toEqual(['plain', 'tagged']);
});

test('the next process removes the temporary files of a killed one, and no others', () => {
  using workspace = createWorkspace({ files: { '.helve-other.tmp': '' } });
  const run = (code) => {
    const start = `import * as system from ${JSON.stringify(`${import.meta.dir}/../src/main.ts`)};
      system.trackTemporaryFiles(${JSON.stringify(`${workspace.home}/staging`)});`;
    Bun.spawnSync([process.execPath, '-e', start + code], { cwd: import.meta.dir });
  };
  run(`system.stageCreation(${JSON.stringify(workspace.path('a'))}, Buffer.from('a')); process.kill(process.pid, 9);`);
  expect(fs.readdirSync(workspace.dir)).toHaveLength(2);
  run('');
  expect(fs.readdirSync(workspace.dir)).toEqual(['.helve-other.tmp']);
  expect(fs.readdirSync(`${workspace.home}/staging`)).toEqual([]);
});

const canMount = process.platform === 'linux' && Bun.spawnSync(['sh', '-c', 'unshare -rm true']).success;

test.skipIf(!canMount)('rewriteFile changes a file that is bound from the same file system', () => {
  using workspace = createWorkspace({ files: { real: 'old', 'a b': '' } });
  const code = `require(${JSON.stringify(`${import.meta.dir}/../src/main.ts`)}).rewriteFile(process.argv[1], Buffer.from('new'))`;
  const script = 'mount --bind "$2/real" "$2/a b" && "$0" -e "$1" "$2/a b"';
  Bun.spawnSync(['unshare', '-rm', 'sh', '-c', script, process.execPath, code, workspace.dir], {
    cwd: import.meta.dir,
  });
  expect(workspace.read('real')).toBe('new');
});
