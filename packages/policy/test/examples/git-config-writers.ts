// Arguments with which each git subcommand writes git's config (`asked`) and with which it does not (`allowed`).
// They are judged in a repository that has a remote.
export const CONFIG_EXAMPLES = {
  config: { asked: ['user.name Me', '--unset a.b'], allowed: ['user.name', '-f x a.b c'] },
  remote: { asked: ['add up ../up'], allowed: ['-v', 'update'] },
  push: { asked: ['-u origin main'], allowed: ['origin main'] },
  pull: { asked: ['--set-upstream origin main'], allowed: [''] },
  fetch: { asked: ['--set-upstream origin main'], allowed: ['-u'] },
  checkout: {
    asked: ['--track origin/feature', 'feature', '-b mine origin/feature'],
    allowed: ['main', '-b mine', 'origin/feature', '--no-track -b mine origin/feature'],
  },
  switch: { asked: ['feature'], allowed: ['-c mine main'] },
  branch: {
    asked: ['-m other', '-u origin/feature', 'mine origin/feature', '-d main'],
    allowed: ['mine', '-d untracked'],
  },
  worktree: { asked: ['add -b mine tree origin/feature'], allowed: ['add tree'] },
  submodule: { asked: ['update --init', 'update'], allowed: ['foreach true'] },
  mv: { asked: ['module moved'], allowed: ['src moved', 'a.txt module'] },
  'sparse-checkout': { asked: ['set src'], allowed: ['list'] },
  lfs: { asked: ['install'], allowed: ['pull'] },
};
