// Arguments with which each git subcommand discards work (`asked`) and with which it does not (`allowed`).
// They are judged in a repository that has work to lose.
export const DESTRUCTIVE_EXAMPLES = {
  reset: {
    asked: ['--hard', 'HEAD --hard', '--har', '-q --hard HEAD~1'],
    allowed: ['', '--soft HEAD~1', '--soft $BASE', 'HEAD changed.txt'],
  },
  checkout: {
    asked: ['.', '-- changed.txt', 'HEAD staged.txt', '-f main', "'*.txt'", '-B unmerged', '"$(cat list)"'],
    allowed: ['main', '-b new', '-B new', '-- clean.txt', 'staged.txt', '-'],
  },
  switch: { asked: ['-f main', '--discard-changes main', '-C unmerged'], allowed: ['main', '-c new'] },
  restore: {
    asked: ['changed.txt', '.', '-SW staged.txt', '--source HEAD~1 changed.txt'],
    allowed: ['--staged .', 'clean.txt'],
  },
  clean: { asked: ['-f', '-fdx', '--force new.txt'], allowed: ['-n', '-f clean.txt', '-fX'] },
  rm: { asked: ['-f changed.txt', '-rf .'], allowed: ['changed.txt', '-f --cached changed.txt', '-f clean.txt'] },
  stash: { asked: ['drop', 'drop -q stash@{0}', 'clear'], allowed: ['', 'pop', 'push -m drop'] },
  branch: {
    asked: ['-D unmerged', '--delete --force unmerged', '-f unmerged main', '-M main unmerged'],
    allowed: ['-D merged', '-d unmerged', 'new'],
  },
  push: {
    asked: ['-f', 'origin main --force-with-lease', 'origin +main', 'origin :old', '--delete origin old', '--mirror'],
    allowed: ['', 'origin main:other', '--force --dry-run', '--follow-tags'],
  },
  worktree: { asked: ['remove -f ../other'], allowed: ['remove ../other'] },
  submodule: { asked: ['deinit -f lib'], allowed: ['update'] },
  'checkout-index': { asked: ['-af'], allowed: ['-a'] },
  'read-tree': { asked: ['--reset -u HEAD'], allowed: ['HEAD'] },
  'update-ref': { asked: ['-d refs/stash'], allowed: ['refs/x HEAD'] },
  reflog: { asked: ['expire --expire=now --all'], allowed: [''] },
  gc: { asked: ['--prune=now'], allowed: [''] },
  prune: { asked: [''], allowed: ['-n'] },
  'filter-branch': { asked: ['--tree-filter true'] },
  'filter-repo': { asked: ['--path a'], allowed: ['--analyze'] },
};
