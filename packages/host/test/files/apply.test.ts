import { expect, test } from 'bun:test';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { dirname } from 'node:path';
import { QUERY, setUp } from './support.ts';

const WRITER = `${import.meta.dir}/limited-writer.ts`;
const writer = `'${process.execPath}' '${WRITER}'`;
const isRoot = process.getuid() === 0;

test('the mode, symbolic links and hard links are preserved, and no temporary file is left', async () => {
  using scratch = setUp({ plain: 'old\n', linked: 'old and long\n' });
  scratch.sh('chmod 2751 plain linked; ln -s plain soft; ln linked hard');
  await scratch.replace('soft', 'old', 'new');
  await scratch.replace('linked', 'old and long', 'short');
  expect([scratch.read('plain'), scratch.read('hard')]).toEqual(['new\n', 'short\n']);
  expect(fs.readlinkSync(scratch.path('soft'))).toBe('plain');
  for (const name of ['plain', 'hard']) expect(fs.statSync(scratch.path(name)).mode & 0o7777).toBe(0o2751);
  expect(scratch.names()).toEqual(['hard', 'linked', 'plain', 'soft']);
});

test.if(isRoot)('the owner and group are preserved', async () => {
  using scratch = setUp({ a: 'old\n' });
  fs.chownSync(scratch.path('a'), 1234, 5678);
  await scratch.replace('a', 'old', 'new');
  expect(fs.statSync(scratch.path('a'))).toMatchObject({ uid: 1234, gid: 5678 });
});

test.each(['777', '555'])("someone else's file, in a folder of mode %s, is written in place", (mode) => {
  using scratch = setUp({ a: 'old\n' });
  fs.chmodSync(dirname(scratch.dir), 0o755);
  const output = scratch.sh(`chmod 666 a; chmod ${mode} .; BECOME_NOBODY=1 ${writer} 2 a; chmod 755 .`);
  expect([output, scratch.read('a'), scratch.names()]).toEqual(['', 'nn\n', ['a']]);
  expect(fs.statSync(scratch.path('a')).uid).toBe(process.getuid());
});

test('a read-only file is refused, even if it became so after the plan', async () => {
  using scratch = setUp({ a: 'old\n' });
  const change = await scratch.plan('a', 'old', 'new');
  fs.chmodSync(scratch.path('a'), 0o444);
  await expect(scratch.files.apply([change])).rejects.toThrow('a is read-only');
  await expect(scratch.plan('a', 'old', 'new')).rejects.toThrow('a is read-only');
  expect(scratch.read('a')).toBe('old\n');
});

test.each([
  ['changed', 'echo mine > b'],
  ['removed', 'rm b'],
  ['turned into a link', 'mv b c; ln -s c b'],
  ['created', 'mkdir -p new/deep; echo mine > new/deep/file'],
])('nothing is written if one file was %s after the plan', async (_, command) => {
  using scratch = setUp({ a: 'old\n', b: 'old\n' });
  const { files, plan } = scratch;
  const changes = [await plan('a', 'old', 'x'), await files.create('new/deep/file', 'x'), await plan('b', 'old', 'x')];
  scratch.sh(command);
  const names = scratch.names();
  await expect(files.apply(changes)).rejects.toThrow('was changed by something else');
  expect([scratch.read('a'), scratch.names()]).toEqual(['old\n', names]);
});

test.each([
  ['renamed', ''],
  ['overwritten', 'ln a a2; ln b b2;'],
])('running out of space changes no file that would be %s', (_, links) => {
  const long = `old${'.'.repeat(6000)}`;
  using scratch = setUp({ a: 'old\n', b: long });
  const output = scratch.sh(`${links} trap '' XFSZ; ulimit -f 8; ${writer} 4000 a b`);
  expect(output).toMatch(/Cannot write b: .* Nothing was changed\./);
  expect([scratch.read('a'), scratch.read('b')]).toEqual(['old\n', long]);
  expect(scratch.names().filter((name) => name.includes('helve'))).toEqual([]);
});

test('a process that is killed while it writes leaves the old content or the new', async () => {
  using scratch = setUp({ a: 'old\n' });
  const child = spawn(process.execPath, [WRITER, '50000000', 'a'], { cwd: scratch.dir, env: scratch.env });
  const exit = once(child, 'exit');
  const watcher = fs.watch(scratch.dir);
  await once(watcher, 'change');
  child.kill('SIGKILL');
  watcher.close();
  await exit;
  expect([4, 50_000_001]).toContain(scratch.bytes('a').length);
}, 30_000);

test('write follows a dangling link, and refuses what is not a file', async () => {
  using scratch = setUp({ file: 'x' });
  scratch.sh('ln -s made/target link; mkfifo pipe');
  await scratch.files.write('link', Uint8Array.of(0, 1));
  expect([...scratch.bytes('made/target')]).toEqual([0, 1]);
  await expect(scratch.files.write('pipe', 'x')).rejects.toThrow('is a named pipe');
  await expect(scratch.files.write('made', 'x')).rejects.toThrow('is a folder');
  await expect(scratch.files.write('file/below', 'x')).rejects.toThrow('a part of the path is a file');
});

test("the read record compares content, and the agent's own change does not refresh an outdated record", async () => {
  using scratch = setUp({ a: 'one\ntwo\nthree\n' });
  const { files } = scratch;
  const seen = async () => (await files.openText('a')).seen().kind;
  await scratch.replace('a', 'one', '1');
  expect(await seen()).toBe('none');
  await files.readLines('a', { ...QUERY, offset: 2 });
  expect(await seen()).toBe('part');
  await files.readLines('a', { ...QUERY, limit: 1 });
  scratch.sh('touch -t 200101010000 a');
  await scratch.replace('a', 'two', '2');
  expect(await seen()).toBe('all');
  scratch.sh("touch -r a stamp; printf '1\\n2\\nTHREE\\n' > a; touch -r stamp a");
  await scratch.replace('a', '1', 'one');
  expect(await seen()).toBe('outdated');
});
