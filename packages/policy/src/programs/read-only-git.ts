// The git subcommands that can be read-only, each with the flags that keep it read-only.

import { isOneOf } from '../command/lookup.ts';
import type { ParsedOptions } from './options.ts';
import type { ReadOnlyProgram } from './read-only-programs.ts';

/**
 * Here `operands: 'content'` means that the subcommand shows the content of a file that it is given. Otherwise its
 * operands are not checked as paths.
 */
type ReadOnlySubcommand = Pick<ReadOnlyProgram, 'flags' | 'operands' | 'when'>;

const DIFF = `-pusRwbWaz -UMCB? -SGI= --patch --no-patch --stat? --numstat --shortstat --dirstat? --summary --compact-summary
  --name-only --name-status --raw --check --cached --staged --merge-base --no-index --unified? --color? --no-color
  --word-diff? --color-words? --color-moved? --diff-filter= --find-renames? --find-copies? --no-renames --relative?
  --ignore-all-space --ignore-space-change --ignore-blank-lines --ignore-space-at-eol --ignore-cr-at-eol --minimal
  --patience --histogram --function-context --exit-code --quiet --no-ext-diff --no-textconv --no-prefix --full-index
  --binary --text --submodule? --ignore-submodules? --abbrev? --pickaxe-regex --pickaxe-all --stat-width= --diff-algorithm=
  --word-diff-regex= --src-prefix= --dst-prefix= --inter-hunk-context= --ignore-matching-lines=`;
const REVISIONS = `-# -iEFPgmc -nL= --all --branches? --tags? --remotes? --not --max-count= --skip= --since= --after= --until=
  --before= --author= --committer= --grep= --all-match --invert-grep --regexp-ignore-case --merges --no-merges
  --first-parent --reverse --topo-order --date-order --ancestry-path --left-right --left-only --right-only --cherry
  --cherry-pick --cherry-mark --boundary --follow --full-history --simplify-by-decoration --no-walk? --oneline --graph
  --pretty? --format? --date= --relative-date --decorate? --no-decorate --abbrev-commit --parents --children --source
  --count --objects --max-parents= --min-parents= --walk-reflogs --no-notes --cc --merge --extended-regexp --fixed-strings
  --perl-regexp --no-abbrev-commit --use-mailmap --author-date-order --simplify-merges --diff-merges=`;
const REFS = `--list --sort= --format= --contains? --no-contains? --merged? --no-merged? --points-at= --color? --no-color
  --column? --no-column --ignore-case`;

const history: ReadOnlySubcommand = { flags: `${DIFF} ${REVISIONS}`, operands: 'content' };
const blame: ReadOnlySubcommand = {
  flags: '-wlsetfnpc -MC? -L= --porcelain --line-porcelain --date= --since= --show-email --root --ignore-rev=',
  operands: 'content',
};
const listsOnly = ({ operands, has }: ParsedOptions): boolean =>
  operands.length === 0 || has('-l', '--list', '--contains', '--no-contains', '--merged', '--no-merged', '--points-at');
/** Tests the first operand, such as `list` in `git stash list`. In the list, `-` means that there is no operand. */
const actionIn =
  (list: string) =>
  ({ operands }: ParsedOptions): boolean =>
    isOneOf(operands[0]?.text ?? '-', list);

export const READ_ONLY_SUBCOMMANDS: Readonly<Record<string, ReadOnlySubcommand>> = {
  '': { flags: '' },
  version: { flags: '' },
  status: {
    flags:
      '-sbvz -u? --short --branch --long --porcelain? --untracked-files? --ignored? --show-stash --no-renames --ignore-submodules?',
  },
  diff: { flags: DIFF, operands: 'content' },
  'diff-tree': { ...history, flags: `${history.flags} -rt --no-commit-id --root` },
  'diff-index': { flags: DIFF, operands: 'content' },
  'diff-files': { flags: DIFF, operands: 'content' },
  'range-diff': { flags: DIFF },
  log: history,
  show: history,
  whatchanged: history,
  'rev-list': { flags: REVISIONS },
  shortlog: { flags: `${REVISIONS} -sne --summary --numbered --email` },
  reflog: {
    flags: REVISIONS,
    when: (options) => !actionIn('expire delete drop write')(options) && !options.operands[0]?.computed,
  },
  blame,
  annotate: blame,
  grep: {
    flags: `-# -EFGPiIvwclLoqhHnpWaz -emABC= -f< --cached --untracked --no-index --line-number --ignore-case --count --and
      --or --not --name-only --files-with-matches --word-regexp --extended-regexp --fixed-strings --heading --break
      --color? --no-color --full-name --max-depth= --perl-regexp --only-matching --show-function --max-count=`,
    operands: 'content',
  },
  'cat-file': { flags: '-ptse', operands: 'content' },
  'ls-files': {
    flags: `-cdmoiskutvz -x= --cached --deleted --modified --others --ignored --stage --unmerged --exclude-standard
      --exclude= --directory --error-unmatch --full-name --eol --recurse-submodules --deduplicate`,
  },
  'ls-tree': { flags: '-drtlz --name-only --long --full-tree --full-name --abbrev?' },
  'rev-parse': {
    flags: `-q --abbrev-ref? --short? --verify --quiet --symbolic --symbolic-full-name --show-toplevel --show-prefix
      --show-cdup --git-dir --git-common-dir --absolute-git-dir --git-path= --is-inside-work-tree --is-bare-repository
      --is-shallow-repository`,
  },
  'merge-base': { flags: '-a --all --is-ancestor --fork-point --octopus' },
  describe: {
    flags: '--tags --all --always --long --dirty? --abbrev? --exact-match --contains --match= --first-parent',
  },
  'name-rev': { flags: '--name-only --tags' },
  'show-ref': { flags: '-dqs --heads --tags --head --verify --quiet --hash? --abbrev?' },
  'show-branch': { flags: '-ar --all --list' },
  'for-each-ref': { flags: `${REFS} --count=` },
  'count-objects': { flags: '-vH' },
  'check-ignore': { flags: '-vqn --verbose --no-index' },
  'check-attr': { flags: '-a --all' },
  cherry: { flags: '-v' },
  var: { flags: '' },
  fsck: { flags: '--full --unreachable --dangling --no-dangling --no-reflogs' },
  bisect: { flags: '', when: actionIn('log') },
  'symbolic-ref': { flags: '-q --short --quiet', when: ({ operands }) => operands.length === 1 },
  branch: { flags: `${REFS} -arvli --all --remotes --verbose --show-current --abbrev?`, when: listsOnly },
  tag: { flags: `${REFS} -li -n?`, when: listsOnly },
  remote: { flags: '-v --verbose --push --all', when: actionIn('- get-url') },
  stash: {
    ...history,
    flags: `${history.flags} --include-untracked`,
    when: actionIn('list show'),
  },
  worktree: { flags: '-v --porcelain', when: actionIn('list') },
  submodule: { flags: '--recursive --cached', when: actionIn('- status') },
  notes: { flags: '', when: actionIn('- list show') },
  clean: { flags: '-ndxXf -e= --dry-run', when: ({ has }) => has('-n', '--dry-run') },
  config: {
    flags: `-lz --list --get --get-all --get-regexp --global --local --system --show-origin --show-scope --name-only --bool
      --int --type= --default=`,
    when: (options) =>
      options.has('-l', '--list', '--get', '--get-all', '--get-regexp') ||
      actionIn('get list')(options) ||
      (options.operands.length === 1 && /^\w+\./.test(options.operands[0]?.text ?? '')),
  },
};
