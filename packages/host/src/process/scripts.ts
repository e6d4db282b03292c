// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are expansions for bash
// The bash scripts that wrap a command. Each is a single line, so that the line numbers in bash's error messages match
// the command's own.

import { markShellScript } from '@helve/system';
import { quote } from 'shell-quote';

/** The script is passed in this variable. As an argument it would clutter `ps`, and `pkill -f` would match it. */
export const SCRIPT_VARIABLE = '__helve';
export const RUN_SCRIPT = 'eval "$__helve"';

/** A shell reports this, instead of its final working folder, if it could not enter its starting folder. */
export const NO_FOLDER = '!';

interface ScriptOptions {
  mark: string;
  cwd: string;
  /** `NAME=value` pairs to export. */
  exports: string[];
  /** Names of variables to remove. */
  unsets: string[];
}

const setUp = ({ mark, cwd, exports, unsets }: ScriptOptions, onNoFolder: string): string[] => [
  markShellScript(mark),
  // Descriptors 4 to 6 are the sandbox's namespaces, which the command must not inherit.
  'exec 4<&- 5<&- 6<&-',
  `cd ${quote([cwd])} || { ${onNoFolder}; }`,
  `unset OLDPWD ${unsets.join(' ')}`,
  ...exports.map((pair) => `export ${quote([pair])}`),
];

/** Returns a script that runs its arguments as a program. */
export const programScript = (options: ScriptOptions): string =>
  ['unset __helve', ...setUp(options, 'exit 126'), 'exec "$@"'].join('; ');

/** Descriptor 217 is used because a command is unlikely to use it. */
const REPORT_FOLDER = 'builtin printf "%s\\0" "${PWD-}" >&217';

/**
 * Without this trap, bash would run the rest of the line if the interrupted program exits normally, and it would skip a
 * clean-up that the command registered only for SIGTERM.
 */
const ON_INTERRUPT = '[[ $(trap -p TERM) ]] && builtin kill -TERM $$; trap - INT; builtin kill -INT $$';

/** Returns a script that runs its standard input as a command, and reports the final working folder on descriptor 3. */
export const shellScript = (options: ScriptOptions): string =>
  [
    'exec 217>&3 3>&-',
    'unset __helve',
    // `-d` reads a byte at a time, but the bash 3 of macOS has no `-N`.
    `if ((BASH_VERSINFO > 4)); then LC_ALL=C read -rN 2147483647 __helve; else IFS= read -rd '' __helve; fi || :`,
    'exec </dev/null',
    ...setUp(options, `printf '${NO_FOLDER}\\0' >&217; exit 126`),
    // The trap covers `exit` and `set -e`; the last steps cover a command that sets a trap of its own. The braces
    // keep both out of what `set -x` prints.
    `trap '{ ${REPORT_FOLDER} || :; } 2>/dev/null' EXIT`,
    `trap '${ON_INTERRUPT}' INT`,
    RUN_SCRIPT,
    `{ __helve=$?; set +ex; ${REPORT_FOLDER}; } 2>/dev/null`,
    'builtin exit "$__helve"',
  ].join('; ');
