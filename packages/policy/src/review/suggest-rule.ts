import { literalArg, programName, textsOf, trustedProgramName } from '../command/args.ts';
import { isOneOf, lookUpRow } from '../command/lookup.ts';
import type { ShellCommand } from '../command/types.ts';
import { asGit, type GitCommand } from '../programs/git.ts';
import { READ_ONLY_PROGRAMS } from '../programs/read-only-programs.ts';
import { literalPattern } from '../rules/command-pattern.ts';
import { codeLoadingAssignments } from './match-rules.ts';

const MAX_RULE_LENGTH = 200;

/** Programs whose first operand selects what they do: a subcommand, a script or a target. */
const TAKES_SUBCOMMAND =
  /^(git|gh|npm|pnpm|yarn|bunx?|npx|deno|node|tsx|ts-node|java|lua|rscript|python[\d.]*|pip3?|uvx?|poetry|cargo|go|make|just|docker|podman|kubectl|helm|terraform|aws|gcloud|az|apt(-get)?|brew|dotnet|mvn|gradlew?|ruby|bundle|gem|rake|perl|php|composer|systemctl|(ba|z|da)?sh|source|\.)$/;
/** Subcommands that take a further subcommand or script name, as in `npm run build`. */
const SUBCOMMAND_GROUPS =
  'run run-script exec x dlx -m compose pip pr issue repo release api s3 config stash remote submodule worktree';
/**
 * A wildcard after one of these programs would allow almost anything. The same is true of programs that are usually
 * read-only, such as `sed` and `rg --pre`.
 */
const NO_WILDCARD =
  'rm sudo doas su ssh scp rsync psql mysql sqlite3 redis-cli dd shred chmod chown kill pkill killall curl wget find tar eval trap watch xargs';

/** The narrowest useful pattern that matches the command, such as `npm run build *`. Undefined if there is none. */
export function commandPatternFor(command: ShellCommand, isExact = false): string | undefined {
  const git = asGit(command);
  const assignments = codeLoadingAssignments(command);
  const name = programName(command.args);
  const start =
    assignments.length > 0 || git?.hasSafeOptions === false
      ? [...assignments, ...textsOf(command.args.slice(0, 1))]
      : [trustedProgramName(command.args)];
  const rest =
    git?.hasSafeOptions && assignments.length === 0 ? [literalArg(git.subcommand), ...git.args] : command.args.slice(1);
  const words = textsOf(rest);
  const kept = TAKES_SUBCOMMAND.test(name) ? subcommandLength(words, git) : 0;
  const allowsWildcard =
    !isExact && kept !== undefined && !isOneOf(name, NO_WILDCARD) && !lookUpRow(READ_ONLY_PROGRAMS, name);
  if (!allowsWildcard && rest.some((arg) => arg.computed || arg.matches)) return undefined;
  const pattern = allowsWildcard
    ? `${literalPattern([...start, ...words.slice(0, kept)])} *`
    : literalPattern([...start, ...words]);
  return pattern.length <= MAX_RULE_LENGTH && !/\p{Cc}/u.test(pattern) ? pattern : undefined;
}

/** The number of leading arguments that select the action. Undefined if a flag selects it, as in `node -e`. */
function subcommandLength(words: readonly string[], git: GitCommand | undefined): number | undefined {
  for (let at = git ? words.length - git.args.length - 1 : 0; ; at++) {
    const word = words[at] ?? '';
    // In `uv run python x.py` the script selects the action. `npx rm` gets no wildcard at all.
    if (isOneOf(word, SUBCOMMAND_GROUPS) || (!git && TAKES_SUBCOMMAND.test(word) && word !== '.')) continue;
    return /^[\w./@][\w./@:-]*$/.test(word) && (git || !isOneOf(word, NO_WILDCARD)) ? at + 1 : undefined;
  }
}
