import { expect, test } from 'bun:test';
import fs from 'node:fs';
import path from 'node:path';
import { createWorkspace } from '@helve/testkit';
import { ScratchFolder } from '../src/scratch-folder.ts';

const canMount = process.platform === 'linux' && Bun.spawnSync(['sh', '-c', 'unshare -rm true']).success;

/** Runs `code` with `scratch`, whose TMPDIR is a new file system that holds this many files, counting its top folder. */
function withRoomFor(files, code) {
  using space = createWorkspace();
  const program = `import { ScratchFolder } from ${JSON.stringify(`${import.meta.dir}/../src/scratch-folder.ts`)};
    const TMPDIR = process.argv[1];
    const scratch = new ScratchFolder({ TMPDIR });
    ${code}`;
  const script = `mount -t tmpfs -o nr_inodes=${files} none "$2" && "$0" -e "$1" "$2"`;
  const { stdout, stderr } = Bun.spawnSync([
    'unshare',
    '-rm',
    'sh',
    '-c',
    script,
    process.execPath,
    program,
    space.dir,
  ]);
  return `${stdout}${stderr}`;
}

test('nothing is made before it is needed, a link is followed, and an unusable TMPDIR is passed over', () => {
  using space = createWorkspace({ files: { file: '' } });
  space.sh('mkdir real; ln -s real link');
  const parentFor = (TMPDIR) => path.dirname(new ScratchFolder({ TMPDIR }).root);
  expect([parentFor(space.path('link')), fs.readdirSync(space.path('real'))]).toEqual([space.path('real'), []]);
  for (const unusable of [undefined, '', '.', space.path('missing'), space.path('file')])
    expect(parentFor(unusable)).toBe(fs.realpathSync('/tmp'));
});

test.skipIf(!canMount)('a full TMPDIR is passed over', () => {
  expect(withRoomFor(1, 'console.log(scratch.root)')).toMatch(/^\/tmp\/helve-\w+\n$/);
});

test.skipIf(!canMount)('a folder that could be made only in part is removed, so that it can be tried again', () => {
  const code = `try { scratch.create() } catch (error) { console.log(error.message) }
    console.log(require('node:fs').readdirSync(TMPDIR).length);`;
  expect(withRoomFor(2, code)).toMatch(/ENOSPC.*Free some space, or set TMPDIR\.\n0\n$/);
});
