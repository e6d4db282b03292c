import { expect, test } from 'bun:test';
import { createFixture } from './support.ts';

const STEPS = [
  'echo $N > a; git commit -qam $N',
  'echo $N > new$N; git add .',
  'git commit -q --amend -m $N',
  'git switch -qc b$N',
  'git switch -q side',
  'git switch -q --detach',
  'git branch -D side',
  'git tag -am $N t$N',
  'echo $N > b; git stash -q',
  'git stash pop -q',
  'git merge -q side -m $N',
  'git rebase -q side',
  'git reset -q --hard HEAD~',
  'git reflog expire --expire=now --all; git gc -q --prune=now',
  'rm -f .git/objects/pack/*.pack',
  'rm -rf .git/objects/[0-7]?',
  'rm -rf .git/refs',
  'rm -f .git/packed-refs',
  'echo $N >> .git/index',
  'chmod -R u+w .git; find .git -type f -exec perl -e "truncate \\$_, 9 for @ARGV" {} +',
];
const STATE = 'git status --branch; git for-each-ref; git stash list; git ls-files -s; git fsck --no-dangling 2>&1';

test.each([1, 2, 3, 4])('undo reverses random git commands and damage (seed %d)', async (seed) => {
  let random = seed;
  const next = () => (random = (random * 48271) % 2147483647);
  await using s = createFixture({ git: true });
  s.sh(`echo 1 > a; echo 1 > b; git add .; git commit -qm one; git switch -qc side; echo side > a; git commit -qam side
    git gc -q; git switch -q -; echo 2 > a; git commit -qam two; echo 2 > b; git stash -q`);
  const before = s.sh(STATE);
  for (let turn = 0; turn < 3; turn++) {
    s.turn();
    const step = () => `N=${next() % 1000}; ${STEPS[next() % STEPS.length]}`;
    const scripts = [`${step()}\n${step()}`, `${step()}\n${step()}\ntouch done`];
    for (const script of scripts) await s.command(`set +e; exec 2>&1\n${script}\ntrue`);
    const { ok, message } = await s.undo();
    expect({ scripts, ok, message, state: s.sh(STATE) }).toEqual({ scripts, ok: true, message, state: before });
  }
});
