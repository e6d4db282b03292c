// Chooses the pattern that "always" would save. A wildcard may stand for what an action is applied to, but never for
// the action, so a command gets one only after a word that is known to complete the action.

import { literalArg, programName, textsOf, trustedProgramName } from '../command/args.ts';
import { isOneOf, lookUpRow } from '../command/lookup.ts';
import type { ShellCommand } from '../command/types.ts';
import { GH_QUERIES, isGhQuery } from '../programs/gh.ts';
import { asGit } from '../programs/git.ts';
import { READ_ONLY_PROGRAMS } from '../programs/read-only-programs.ts';
import { literalPattern } from '../rules/command-pattern.ts';
import { codeLoadingAssignments } from './match-rules.ts';

const MAX_RULE_LENGTH = 200;

/** Programs that have no subcommands. */
const SIMPLE_PROGRAMS = `touch mkdir cp mv ln tee pytest unittest mypy pyright black isort flake8 pylint tsc
  eslint prettier jest vitest mocha rspec rubocop phpunit gofmt rustfmt shellcheck markdownlint gcc g++ cc clang javac`;
/** Subcommands that have no subcommands of their own. So do those that start with `describe-`, `list-` or `get-`. */
const ACTIONS = `ls list get show view describe inspect status logs ps diff add install i ci test build check
  lint fmt format typecheck vet clippy tidy validate plan create comment commit checkout switch merge rebase pull fetch
  cherry-pick revert`;
/**
 * A wildcard anywhere after one of these would allow almost anything. The same is true of programs that are usually
 * read-only, such as `sed` and `rg --pre`.
 */
const NO_WILDCARD = `rm sudo doas su ssh scp rsync psql mysql sqlite3 redis-cli dd shred chmod chown kill pkill
  killall curl wget find tar eval trap watch xargs make just rake mvn gradle gradlew api run exec delete remove destroy
  drop stop uninstall push`;
/** What a package manager puts before a program or a script's name. `run` and `exec` are harmless there. */
const RUNNER = /^(npm|pnpm|yarn|bun|uv|poetry|bundle) (run|exec)$/;
const RUNS_PACKAGE_SCRIPT = /^(npm|pnpm|yarn|bun) run$/;
const SCRIPT_FILE = /\.([cm]?[jt]sx?|py|rb|sh|pl|php)$/;

const isAction = (word = ''): boolean => isOneOf(word, ACTIONS) || /^(describe|list|get)-/.test(word);
const maySelectAction = (word: string): boolean => /^[a-z][\w:-]*$|^(-h|--help|--version)$/.test(word);

/** The narrowest useful pattern that matches the command, such as `npm run build *`. Undefined if there is none. */
export function commandPatternFor(command: ShellCommand, isExact = false): string | undefined {
  const git = asGit(command);
  const assignments = codeLoadingAssignments(command);
  const name = programName(command.args);
  if (assignments.length === 0 && trustedProgramName(command.args) === 'gh' && isGhQuery(command))
    return GH_QUERIES.join(' ');
  const start =
    assignments.length > 0 || git?.hasSafeOptions === false
      ? [...assignments, ...textsOf(command.args.slice(0, 1))]
      : [trustedProgramName(command.args)];
  const rest =
    git?.hasSafeOptions && assignments.length === 0 ? [literalArg(git.subcommand), ...git.args] : command.args.slice(1);
  const words = textsOf(rest);
  const gitOptions = git ? words.length - git.args.length - 1 : 0;
  const last = isExact || lookUpRow(READ_ONLY_PROGRAMS, name) ? -1 : endOfAction([name, ...words.slice(gitOptions)]);
  if (last < 0 && rest.some((arg) => arg.computed || arg.matches)) return undefined;
  const pattern =
    last < 0
      ? literalPattern([...start, ...words])
      : `${literalPattern([...start, ...words.slice(0, gitOptions + last)])} *`;
  return pattern.length <= MAX_RULE_LENGTH && !/\p{Cc}/u.test(pattern) ? pattern : undefined;
}

/** The index of the word that completes the action, or -1 if that is not known. The program is the first word. */
function endOfAction(words: readonly string[]): number {
  const firstTwo = words.slice(0, 2).join(' ');
  for (const [at, word] of words.entries()) {
    if (at === 1 && (RUNNER.test(firstTwo) || /^python[\d.]* -m$/.test(firstTwo))) continue;
    // A flag's value could be mistaken for an action, as in `aws --profile test ec2 …`.
    if (isOneOf(word, NO_WILDCARD) || !/^[\w./@][\w./@:+-]*$/.test(word)) return -1;
    if (isOneOf(word, SIMPLE_PROGRAMS) || (at > 0 && isAction(word) && !isAction(words[at + 1]))) return at;
    // A script may have subcommands too, as `manage.py` does.
    const after = words.slice(at + 1);
    if (at === 2 && RUNS_PACKAGE_SCRIPT.test(firstTwo) && !after.some(maySelectAction)) return at;
    if (SCRIPT_FILE.test(word) && after.length > 0 && !after.some(maySelectAction)) return at;
  }
  return -1;
}
