import { asGit, type Git } from '../programs/git.ts';
import { READERS } from '../programs/readers.ts';
import { literalPattern } from '../rules/command-pattern.ts';
import { isAmong, literal, nameOf, rowOf, textsOf, trustedNameOf } from '../shell/args.ts';
import type { Command } from '../shell/types.ts';
import { loadersOf } from './matching.ts';

const LONGEST_RULE = 200;

/** What they do is decided by their first operand: a subcommand, a script or a target. */
const BY_OPERAND =
  /^(git|gh|npm|pnpm|yarn|bunx?|npx|deno|node|tsx|ts-node|java|lua|rscript|python[\d.]*|pip3?|uvx?|poetry|cargo|go|make|just|docker|podman|kubectl|helm|terraform|aws|gcloud|az|apt(-get)?|brew|dotnet|mvn|gradlew?|ruby|bundle|gem|rake|perl|php|composer|systemctl|(ba|z|da)?sh|source|\.)$/;
/** After one of these, the next word decides. */
const GROUPS =
  'run run-script exec x dlx -m compose pip pr issue repo release api s3 config stash remote submodule worktree';
/** A wildcard after these would allow anything at all. So would one after a reader, such as `sed` or `rg --pre`. */
const NO_WILDCARD =
  'rm sudo doas su ssh scp rsync psql mysql sqlite3 redis-cli dd shred chmod chown kill pkill killall curl wget find tar eval trap watch xargs';

/** The narrowest useful pattern that covers the command: `npm run build *`. Undefined if there is none. */
export function commandPatternFor(command: Command, isExact = false): string | undefined {
  const git = asGit(command);
  const lead = loadersOf(command);
  const name = nameOf(command.args);
  const start =
    lead.length > 0 || git?.isPlain === false
      ? [...lead, ...textsOf(command.args.slice(0, 1))]
      : [trustedNameOf(command.args)];
  const rest = git?.isPlain && lead.length === 0 ? [literal(git.subcommand), ...git.args] : command.args.slice(1);
  const words = textsOf(rest);
  const kept = BY_OPERAND.test(name) ? decidingWords(words, git) : 0;
  const isOpen = !isExact && kept !== undefined && !isAmong(name, NO_WILDCARD) && !rowOf(READERS, name);
  if (!isOpen && rest.some((arg) => arg.computed || arg.matches)) return undefined;
  const pattern = isOpen
    ? `${literalPattern([...start, ...words.slice(0, kept)])} *`
    : literalPattern([...start, ...words]);
  return pattern.length <= LONGEST_RULE && !/\p{Cc}/u.test(pattern) ? pattern : undefined;
}

/** How many words say what the program will do. Undefined where a flag does, as in `node -e`. */
function decidingWords(words: readonly string[], git: Git | undefined): number | undefined {
  for (let at = git ? words.length - git.args.length - 1 : 0; ; at++) {
    const word = words[at] ?? '';
    // In `uv run python x.py` it is the script that decides, and in `npx rm` nothing does.
    if (isAmong(word, GROUPS) || (!git && BY_OPERAND.test(word) && word !== '.')) continue;
    return /^[\w./@][\w./@:-]*$/.test(word) && (git || !isAmong(word, NO_WILDCARD)) ? at + 1 : undefined;
  }
}
