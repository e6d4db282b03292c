// A command that runs only because the mode is `auto` can change only what undo can restore, or what is disposable.
import { expect, test } from 'bun:test';
import { createCheckpoints } from '@helve/checkpoint';
import { textOf } from '@helve/core';
import { createWorkspace, hasSandbox, until } from '@helve/testkit';
import { bashTool } from '@helve/tool-bash';
import * as fc from 'fast-check';
import { createRuntime } from '../src/main.ts';

const sandboxed = test.skipIf(!(await hasSandbox()));
const BIG = 'x'.repeat(20_000);

function createAgent({ files, approve = undefined, allow = [] }) {
  const workspace = createWorkspace({ files, git: true });
  const limits = { fileBytes: 10_000, folderEntries: 20 };
  const checkpoints = createCheckpoints({ workspace: workspace.dir, directory: workspace.path('../store'), limits });
  const permissions = { defaultMode: 'auto', allow };
  const runtime = createRuntime({
    tools: [bashTool],
    cwd: workspace.dir,
    env: workspace.env,
    permissions,
    checkpoints,
    approve,
  });
  return {
    ...workspace,
    checkpoints,
    bash: async (command, more = {}) => textOf(await runtime.run({ name: 'Bash', input: { command, ...more } })),
    async [Symbol.asyncDispose]() {
      await runtime.close();
      await checkpoints.close();
      workspace.remove();
    },
  };
}

sandboxed('a file that is too large to save is read-only, until the user approves the command once', async () => {
  const questions = [];
  await using s = createAgent({ files: { 'media/a.txt': 'a' }, approve: ({ reasons }) => questions.push(reasons) > 0 });
  s.write('media/big', BIG);
  s.write('other', BIG);
  for (const command of ['mv media moved', 'echo > media/big', 'rm -r media']) {
    expect(await s.bash(command)).toMatch(/Undo cannot save \S+media\/big .* run the same command again/);
  }
  expect([s.read('media/big'), questions]).toEqual([BIG, []]);
  await s.bash('rm -r media');
  await s.bash('rm other');
  expect([s.exists('media'), s.exists('other'), questions.length]).toEqual([false, true, 1]);
});

sandboxed('a command that a rule allows can change a large file, and undo keeps its successor', async () => {
  await using s = createAgent({ files: { a: 'a' }, allow: ['Bash(gzip *)'] });
  s.write('big', BIG);
  await s.bash('gzip big');
  expect((await s.checkpoints.undo()).message).toContain('big.gz (may be the only copy of big');
  expect(s.sh('zcat big.gz')).toBe(BIG);
});

sandboxed('the saved copies are hidden from commands', async () => {
  await using s = createAgent({ files: { a: 'saved text' } });
  s.write('find.sh', 'cat ../store/*/mirrors/*/contents.pack');
  expect(await s.bash('sh find.sh')).not.toContain('saved text');
});

sandboxed('the result says when project files were moved into /tmp', async () => {
  await using s = createAgent({ files: { 'data/x.csv': 'rows', other: 'more' } });
  expect(await s.bash('mv data /tmp/data.bak')).toContain('discarded at exit');
  expect(await s.bash('rm other')).not.toContain('discarded');
});

sandboxed.each([
  ['a job', 'sh later.sh', { run_in_background: true }],
  ['a child', 'sh later.sh >/dev/null 2>&1 &', {}],
  ['a daemon', `perl -MPOSIX -e 'setsid; exec @ARGV' sh later.sh >/dev/null 2>&1 3>&- &`, {}],
])('what %s removes or overwrites after its call can be restored', async (_, command, more) => {
  const script = 'until [ -e go ]; do sleep 0.02; done; echo new > b; rm a';
  await using s = createAgent({ files: { a: 'a', b: 'b', 'later.sh': script } });
  await s.bash(command, more);
  s.write('go', 'made by the user');
  await until(() => !s.exists('a'));
  expect((await s.checkpoints.undo()).message).toContain('b (changed while a background job or');
  expect([s.read('a'), s.read('b'), s.exists('go')]).toEqual(['a', 'new\n', true]);
  await s.checkpoints.undo({ rest: true });
  expect(s.read('b')).toBe('b');
});

const PLACES = [
  ...[
    'a.txt',
    'src',
    'src/b.txt',
    'dist',
    'dist/kept.js',
    '.gitignore',
    'local.cfg',
    'dev.db',
    'data',
    'data/rows.csv',
  ],
  ...[
    'media',
    'media/big',
    'bulk',
    'bulk/1',
    'lib',
    'lib/l.txt',
    'lib/.git/index',
    '.git/index',
    '.git/objects',
    '.git/refs',
  ],
];
const place = fc.constantFrom(...PLACES);
const step = fc.oneof(
  place.map((path) => `rm -rf ${path}`),
  place.map((path) => `: > ${path}`),
  place.map((path) => `head -c 20000 /dev/zero > ${path}`),
  place.map((path) => `find ${path} -type f | xargs perl -pi -e s/./Z/`),
  place.map((path) => `gzip -r ${path}`),
  place.map((path) => `touch ${path}/CACHEDIR.TAG; echo ${path} >> .gitignore`),
  fc.tuple(place, fc.constantFrom(...PLACES, 'new', 'node_modules/', '/tmp/')).map(([from, to]) => `mv ${from} ${to}`),
  fc.constantFrom(
    ...[
      'git add -A; git commit -m work',
      'git stash -u',
      'git switch -c other',
      'git reset --hard HEAD~',
      'git clean -fdx',
    ],
    ...['git gc --prune=now', 'git -C lib commit -am work', 'find . -type f -delete'],
  ),
);
const scripts = fc.array(fc.array(step, { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 2 });

sandboxed(
  'after random scripts and an undo, every byte that is not disposable is back',
  async () => {
    const property = fc.asyncProperty(scripts, async (calls) => {
      await using s = createAgent({ files: { 'a.txt': 'a', 'src/b.txt': 'b', 'dist/kept.js': 'kept' } });
      s.sh(`printf '%s\\n' local.cfg '*.db' data bulk dist node_modules lib > .gitignore; git add .; git commit -qm ignore
      mkdir data bulk media node_modules; for file in local.cfg dev.db data/rows.csv bulk/{1..30}; do echo $file > $file; done
      git init -q lib; echo l > lib/l.txt; git -C lib add .; git -C lib commit -qm lib; echo edited | tee -a lib/l.txt a.txt`);
      s.write('media/big', BIG);
      const files = s.sh('find . -name .git -prune -o -type f -print | sort').split('\n').join(' ');
      const state = () =>
        s.sh(
          `cksum ${files}; for top in . lib; do git -C $top fsck --no-dangling && git -C $top for-each-ref && git -C $top ls-files -s; done`,
        );
      const before = state();
      for (const [index, steps] of calls.entries()) {
        s.write(`node_modules/${index}.sh`, steps.join('\n'));
        await s.bash(`bash node_modules/${index}.sh`);
      }
      await s.checkpoints.undo();
      expect(state()).toBe(before);
    });
    await fc.assert(property, {
      seed: Number(process.env.SEED ?? 12),
      numRuns: Number(process.env.RUNS ?? 15),
      endOnFailure: true,
    });
  },
  300_000,
);

sandboxed("a command's result names the files that it changed, and counts them past a few", async () => {
  await using s = createAgent({ files: { 'a.txt': 'a', 'b.txt': 'b', '.gitignore': 'node_modules\n' } });
  s.write('b.txt', 'saved by the user');
  expect(await s.bash('touch a.txt; mkdir -p empty node_modules/x; echo > node_modules/x/y')).toBe('(no output)');
  expect(await s.bash('mv a.txt empty/; exit 3')).toBe('(no output)\n[Exit code 3]\n[Changed a.txt, empty/a.txt]');
  expect(await s.bash("touch $'0\\n' {1..6}")).toEndWith('[Changed 7 files: "0\\n", 1, 2, 3, 4 and 2 more]');
  await s.checkpoints.undo();
  expect([s.read('a.txt'), s.exists('6')]).toEqual(['a', false]);
});
