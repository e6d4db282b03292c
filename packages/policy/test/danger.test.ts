import { describe, expect, test } from 'bun:test';
import { effect } from '@helve/core';
import { PERMISSION_MODES } from '../src/main.ts';
import { DESTRUCTIVE_EXAMPLES } from './examples/destructive-git.ts';
import { commands, createProject } from './support.ts';

const FILES = { 'changed.txt': '', 'staged.txt': '', 'clean.txt': '', 'src/x.js': '' };
const HISTORY = `git branch -m main; git commit -q --allow-empty -m Second; git branch merged
  git checkout -qb unmerged; git commit -q --allow-empty -m 'Only here'; git checkout -q main`;
const clean = createProject(FILES, `${HISTORY}; ln -s ~ ../home-link`);
const nested = createProject(
  FILES,
  'git init -q empty; git init -q vendor/lib; git -C vendor/lib commit -q --allow-empty -m First; ln -s vendor link',
);
const dirty = createProject(
  FILES,
  `${HISTORY}; echo x > clean.txt; git stash -qm Saved; echo x | tee changed.txt staged.txt new.txt; git add staged.txt`,
);
const allowEverything = { allow: ['Bash', 'Bash(git *)'], mode: 'auto' };

describe('discarding work', () => {
  test.each(Object.entries(DESTRUCTIVE_EXAMPLES))(
    'git %s',
    async (name, { asked, allowed = [] }) => {
      // `git submodule` would also ask to run outside the sandbox, which is not what this test checks.
      const { expectAll } = dirty.policyWith({
        ...allowEverything,
        sandbox: { excludedCommands: ['git submodule *'], network: true },
      });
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
    expect((await dirty.policyWith(allowEverything).bash(command)).reasons.join()).toContain(lost);
  });

  test('nothing is asked when no work would be lost, unless an earlier command in the line may change that', async () => {
    const { expectAll } = clean.policyWith(allowEverything);
    await expectAll('allow', ['git reset --hard', 'git checkout . && git clean -fd', 'git stash clear']);
    await expectAll('ask', ['git stash -u && git stash drop', 'cd "$X" && git reset --hard']);
  });

  test('an exact rule allows a command that discards work', async () => {
    const { expectAll } = dirty.policyWith({ allow: ['Bash(git reset --hard)', 'Bash(git *)'] });
    await expectAll('allow', ['git reset --hard']);
    await expectAll('ask', ['git reset --hard HEAD']);
  });

  test('deleting the repository is asked about, because undo cannot restore it', async () => {
    const { expectAll } = clean.policyWith(allowEverything);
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
      'rsync -a --delete-before src/ .',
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

  test('deleting a folder that contains another repository needs approval', async () => {
    const { expectAll } = nested.policyWith(allowEverything);
    await expectAll('ask', ['rm -rf vendor', 'rm -r vendor/lib/', 'rm -rf *']);
    await expectAll('allow', ['rm -rf empty link vendor/lib/src', 'rm vendor/lib/a.txt']);
  });

  test('deleting outside the workspace needs approval when there is no sandbox', async () => {
    clean.sh('mkdir -p ~/notes && touch ~/notes/a.md');
    const { expectAll } = clean.policyWith({ allow: ['Bash'], hasSandbox: false });
    await expectAll('ask', [
      'rm -rf ~/notes',
      'rm ~/notes/*.md',
      'find ~ -name "*.md" -delete',
      'find ~ -name a | xargs rm',
    ]);
    await expectAll('allow', ['rm -rf ~/missing /tmp/scratch "$TMPDIR"/*', 'rm clean.txt']);
  });
});

test('skipping hooks needs approval even with a wildcard rule', async () => {
  const { expectAll } = clean.policyWith({ ...allowEverything, sandbox: { network: true } });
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
    rsync -a --delete-after empty/ ~/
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
      .policyWith({ mode, allow: ['Bash', 'Bash(rm -rf /)'], sandbox: { excludedCommands: ['rm *'] } })
      .expectAll('deny', wipes),
  );

  test('a program that a tool runs is denied too', async () => {
    expect((await clean.policyWith({ allow: ['Tool'] }).call('Tool', [effect.exec(['rm', '-rf', '/'])])).decision).toBe(
      'deny',
    );
  });

  test('similar but harmless commands are allowed', () =>
    clean.policyWith(allowEverything).expectAll(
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

describe('lines that are too complex to analyse', () => {
  test.each([
    ['deep substitutions', `${'$('.repeat(50_000)}ls${')'.repeat(50_000)}`],
    ['deep evals', `${'eval '.repeat(5000)}ls`],
    ['deep conditions', `${'if true; then '.repeat(5000)}ls${'; fi'.repeat(5000)}`],
    ['nested loops', `${'for a in 1 2 3 4; do '.repeat(15)}ls${'; done'.repeat(15)}`],
    ['many commands', Array.from({ length: 50_000 }, (_, at) => `echo ${at}`).join(';')],
    ['many braces', `sort ${'{a,b}'.repeat(40)}`],
    ['a NUL', 'ls \0'],
  ])(
    '%s: the line needs approval, and a forbidden command in it is still denied',
    async (_, text) => {
      expect((await clean.policyWith().bash(text)).decision).toBe('ask');
      const { bash } = clean.policyWith({ mode: 'bypassPermissions' });
      expect((await bash(text)).decision).toBe('allow');
      expect((await bash(`${text}; sudo rm -rf "$HOME"`)).decision).toBe('deny');
      const denying = clean.policyWith({ allow: ['Bash'], deny: ['Bash(git tag *)'] });
      expect((await denying.bash(`${text}; git tag v1`)).decision).toBe('deny');
    },
    30_000,
  );

  test('scripts and words that would make a regular expression backtrack are judged', () =>
    clean
      .policyWith()
      .expectAll('ask', [
        `sed '${' '.repeat(3900)}w'`,
        `sed 's/${'[]'.repeat(1900)}'`,
        `touch \${a:-${"'x'".repeat(60_000)}}`,
        `rm -r '${'/*'.repeat(90_000)}x'`,
      ]));

  test('a long here-document is understood', () =>
    clean
      .policyWith({ mode: 'acceptEdits' })
      .expectAll('allow', [`cat > a.js <<'END'\n${'f(() => { rm("/") });\n'.repeat(5000)}END`]));
});

test('discarding work needs approval after the line changes the branch or the ignore rules', () =>
  clean
    .policyWith(allowEverything)
    .expectAll('ask', ['git switch unmerged && git reset --hard main', 'rm .gitignore; git clean -fd']));

test('bash 3 is given no here-document inside a substitution, in any mode', async () => {
  const misread = commands`
    git commit -m "$(cat <<'EOF'⏎1) Call ´rm -r build´⏎EOF⏎)"
    x=$(if true; then cat <<-EOF | sort⏎a⏎EOF⏎fi)
    diff a.txt <(cat <<'EOF'⏎a)⏎EOF⏎)`;
  const old = clean.policyWith({ mode: 'bypassPermissions', oldBashVersion: () => '3.2.57' });
  await old.expectAll('deny', misread);
  expect((await old.bash(misread[0])).reasons).toEqual([expect.stringContaining('bash 3.2.57')]);
  await old.expectAll(
    'allow',
    commands`
      x=$(pwd); git commit -F - <<'EOF'⏎1) $(a <<b)⏎EOF
      echo "$(grep '<<' a.txt) $(cat <<< a)"`,
  );
  await clean.policyWith({ mode: 'bypassPermissions' }).expectAll('allow', misread);
});
