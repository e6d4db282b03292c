import { describe, expect, test } from 'bun:test';
import { effect } from '@helve/core';
import { PERMISSION_MODES } from '../src/main.ts';
import { DESTRUCTIVE_EXAMPLES } from './examples/destructive-git.ts';
import { commands, project } from './support.ts';

const FILES = { 'changed.txt': '', 'staged.txt': '', 'clean.txt': '', 'src/x.js': '' };
const HISTORY = `git branch -m main; git commit -q --allow-empty -m Second; git branch merged
  git checkout -qb unmerged; git commit -q --allow-empty -m 'Only here'; git checkout -q main`;
const clean = project(FILES, `${HISTORY}; ln -s ~ ../home-link`);
const nested = project(
  FILES,
  'git init -q empty; git init -q vendor/lib; git -C vendor/lib commit -q --allow-empty -m First; ln -s vendor link',
);
const dirty = project(
  FILES,
  `${HISTORY}; echo x > clean.txt; git stash -qm Saved; echo x | tee changed.txt staged.txt new.txt; git add staged.txt`,
);
const everything = { allow: ['Bash', 'Bash(git *)'], mode: 'auto' };

describe('discarding work', () => {
  test.each(Object.entries(DESTRUCTIVE_EXAMPLES))(
    'git %s',
    async (name, { asked, allowed = [] }) => {
      // Its question about leaving the sandbox is not the one under test.
      const { expectAll } = dirty.under({ ...everything, sandbox: { excludedCommands: ['git submodule *'] } });
      await expectAll(
        'ask',
        asked.map((args) => `git ${name} ${args}`),
      );
      await expectAll(
        'allow',
        allowed.map((args) => `git ${name} ${args}`),
      );
    },
    30_000,
  );

  test.each([
    ['git reset --hard', '`changed.txt`, `staged.txt`.'],
    ['cd src && git checkout -- ..', 'lost: `changed.txt`.'],
    ['sudo git -C src/.. clean -fd', '`new.txt`'],
    ['git stash drop', 'Saved'],
    ['git branch -D unmerged', 'Only here'],
  ])('%s lists what would be lost', async (command, lost) => {
    expect((await dirty.under(everything).bash(command)).reasons.join()).toContain(lost);
  });

  test('with nothing to lose there is no question, unless the line itself may change that', async () => {
    const { expectAll } = clean.under(everything);
    await expectAll('allow', ['git reset --hard', 'git checkout . && git clean -fd', 'git stash clear']);
    await expectAll('ask', ['git stash -u && git stash drop', 'cd "$X" && git reset --hard']);
  });

  test('an exact rule covers one', async () => {
    const { expectAll } = dirty.under({ allow: ['Bash(git reset --hard)', 'Bash(git *)'] });
    await expectAll('allow', ['git reset --hard']);
    await expectAll('ask', ['git reset --hard HEAD']);
  });

  test('deleting the repository is asked about, since undo cannot repair it', async () => {
    const { expectAll } = clean.under(everything);
    await expectAll('ask', [
      'rm -rf .git',
      'rm -rf .*',
      'rm -r "$PWD"',
      'cd .. && rm -rf project',
      'rm -r .git/objects',
      'find . -delete',
      'rm -rf "$OUT"/*',
      'rm -rf ~/"$DIR"',
      'rm -rf "$ROOT/lib"',
      'cd $BUILD && rm -rf *',
      'find . -delete -name "*.pyc"',
      'find . -name .git -exec rm -rf {} +',
      'rsync -a --delete src/ .',
      'npx rimraf .git',
    ]);
    await expectAll('allow', [
      'rm -rf src node_modules',
      'rm -rf *',
      'rm .git/index.lock',
      'find . -name "*.pyc" -delete',
      'find . -type l -delete',
      'rm -rf "$OUT/cache" /tmp/clone/.git',
      'd=$(mktemp -d); rm -rf "$d"/*',
      'rsync -a --delete src/ dist',
    ]);
  });

  test('so is deleting a folder that holds another repository', async () => {
    const { expectAll } = nested.under(everything);
    await expectAll('ask', ['rm -rf vendor', 'rm -r vendor/lib/', 'rm -rf *']);
    await expectAll('allow', ['rm -rf empty link vendor/lib/src', 'rm vendor/lib/a.txt']);
  });

  test('so is deleting outside the workspace, where no sandbox stops it', async () => {
    clean.sh('mkdir -p ~/notes && touch ~/notes/a.md');
    const { expectAll } = clean.under({ allow: ['Bash'], hasSandbox: false });
    await expectAll('ask', [
      'rm -rf ~/notes',
      'rm ~/notes/*.md',
      'find ~ -name "*.md" -delete',
      'find ~ -name a | xargs rm',
    ]);
    await expectAll('allow', ['rm -rf ~/missing /tmp/scratch "$TMPDIR"/*', 'rm clean.txt']);
  });
});

test('skipping hooks is asked about under a wildcard', async () => {
  const { expectAll } = clean.under(everything);
  await expectAll(
    'ask',
    commands`
      git commit --no-verify -m x
      git commit -anm x
      git commit --no-veri
      git push --no-verify
      git -c core.hooksPath=/dev/null commit
      HUSKY=0 git commit
      export HUSKY=0; bash -c 'git push'
    `,
  );
  await expectAll('allow', [
    'git commit -m --no-verify',
    'git commit -mn',
    'git commit -uno',
    'git push -n',
    'git merge -n x',
  ]);
});

describe('never allowed', () => {
  const wipes = commands`
    rm -rf /
    rm -fr /*
    rm / --recursive --no-preserve-root
    sudo /bin/rm -rf /usr/../
    rm -rf /etc
    rm -rf ~
    rm -rf ~/*
    rm -rf "$HOME"/
    rm -rf $\{HOME}/..
    rm -rf ../home-link/
    cd && rm -rf *
    f() { rm -rf *; }; cd; f
    rm -rf "$\{HOME:?}"/*
    d=/; rm -rf $d
    bash -c 'rm -rf ~'
    echo / | xargs rm -rf
    find ~ -delete
    find ~ -delete -name '*.pyc'
    rsync -a --delete empty/ ~/
    find / -type f -exec rm {} +
    chmod -R 777 /
    dd if=/dev/zero of=/dev/sda
    mkfs.ext4 /dev/nvme0n1p1
    cat /dev/zero > /dev/sda
    diskutil eraseDisk APFS x disk2
    :(){ :|:& };:
    $X; rm -rf ~; echo "
  `;

  test.each(PERMISSION_MODES)('in %s', (mode) =>
    clean
      .under({ mode, allow: ['Bash', 'Bash(rm -rf /)'], sandbox: { excludedCommands: ['rm *'] } })
      .expectAll('deny', wipes),
  );

  test('for a tool too', async () => {
    expect((await clean.under({ allow: ['Tool'] }).call('Tool', [effect.exec(['rm', '-rf', '/'])])).decision).toBe(
      'deny',
    );
  });

  test('their harmless neighbours pass', () =>
    clean.under(everything).expectAll(
      'allow',
      commands`
        echo 'rm -rf /'
        rm -rf ~/.cache/x '~' ../home-link
        find ~/x -name '*.tmp' -delete
        mkfs.ext4 disk.img
        dd if=/dev/zero of=/dev/null count=1
      `,
    ));
});

describe('too much to follow', () => {
  test.each([
    ['deep substitutions', `${'$('.repeat(50_000)}ls${')'.repeat(50_000)}`],
    ['deep evals', `${'eval '.repeat(5000)}ls`],
    ['deep conditions', `${'if true; then '.repeat(5000)}ls${'; fi'.repeat(5000)}`],
    ['nested loops', `${'for a in 1 2 3 4; do '.repeat(15)}ls${'; done'.repeat(15)}`],
    ['many commands', Array.from({ length: 50_000 }, (_, at) => `echo ${at}`).join(';')],
    ['many braces', `sort ${'{a,b}'.repeat(40)}`],
    ['a NUL', 'ls \0'],
  ])(
    '%s: unknown, and what is forbidden beside it is still denied',
    async (_, text) => {
      expect((await clean.under().bash(text)).decision).toBe('ask');
      const { bash } = clean.under({ mode: 'bypassPermissions' });
      expect((await bash(text)).decision).toBe('allow');
      expect((await bash(`${text}; sudo rm -rf "$HOME"`)).decision).toBe('deny');
      const denying = clean.under({ allow: ['Bash'], deny: ['Bash(git tag *)'] });
      expect((await denying.bash(`${text}; git tag v1`)).decision).toBe('deny');
    },
    30_000,
  );

  test('scripts and words that would make a regular expression backtrack are judged', () =>
    clean
      .under()
      .expectAll('ask', [
        `sed '${' '.repeat(3900)}w'`,
        `sed 's/${'[]'.repeat(1900)}'`,
        `touch \${a:-${"'x'".repeat(60_000)}}`,
        `rm -r '${'/*'.repeat(90_000)}x'`,
      ]));

  test('a long here-document is understood', () =>
    clean
      .under({ mode: 'acceptEdits' })
      .expectAll('allow', [`cat > a.js <<'END'\n${'f(() => { rm("/") });\n'.repeat(5000)}END`]));
});

test('a loss cannot be ruled out after a change of branch or of ignore rules', () =>
  clean
    .under(everything)
    .expectAll('ask', ['git switch unmerged && git reset --hard main', 'rm .gitignore; git clean -fd']));
