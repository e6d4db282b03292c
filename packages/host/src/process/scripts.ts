// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are expansions for bash
// The bash that stands between the host and a command. Each script is one line, so that the line numbers in bash's
// errors are the command's own.

import { markShellScript } from '@helve/system';
import { quote } from 'shell-quote';

/** The script travels in this variable. Among the arguments it would fill `ps`, and be matched by `pkill -f`. */
export const SCRIPT_VARIABLE = '__helve';
export const RUN_SCRIPT = 'eval "$__helve"';

/** What a shell reports if its folder could not be entered. Otherwise it reports the folder that it ended in. */
export const NO_FOLDER = '!';

interface Setting {
  mark: string;
  cwd: string;
  /** `NAME=value` pairs to export. */
  exports: string[];
  /** Names of variables to remove. */
  unsets: string[];
}

const setUp = ({ mark, cwd, exports, unsets }: Setting, onNoFolder: string): string[] => [
  markShellScript(mark),
  // 4 and 5 are the sandbox's namespaces.
  'exec 4<&- 5<&-',
  `cd ${quote([cwd])} || { ${onNoFolder}; }`,
  `unset OLDPWD ${unsets.join(' ')}`,
  ...exports.map((pair) => `export ${quote([pair])}`),
];

/** Runs its arguments. */
export const programScript = (setting: Setting): string =>
  ['unset __helve', ...setUp(setting, 'exit 126'), 'exec "$@"'].join('; ');

/** The descriptor is one that no script would pick. */
const REPORT_FOLDER = 'builtin printf "%s\\0" "${PWD-}" >&217';

/**
 * Left to itself, bash would go on with the line if the interrupted program exits in good order, and would skip a
 * clean-up that the command set for SIGTERM alone.
 */
const ON_INTERRUPT = '[[ $(trap -p TERM) ]] && builtin kill -TERM $$; trap - INT; builtin kill -INT $$';

/** Runs its standard input, which has no size limit, and reports on descriptor 3. */
export const shellScript = (setting: Setting): string =>
  [
    'exec 217>&3 3>&-',
    'unset __helve',
    // `-d` reads a byte at a time, but the bash 3 of macOS has no `-N`.
    `if ((BASH_VERSINFO > 4)); then LC_ALL=C read -rN 2147483647 __helve; else IFS= read -rd '' __helve; fi || :`,
    'exec </dev/null',
    ...setUp(setting, `printf '${NO_FOLDER}\\0' >&217; exit 126`),
    // The trap covers `exit` and `set -e`; the last steps cover a command that sets a trap of its own. The braces
    // keep both out of what `set -x` prints.
    `trap '{ ${REPORT_FOLDER} || :; } 2>/dev/null' EXIT`,
    `trap '${ON_INTERRUPT}' INT`,
    RUN_SCRIPT,
    `{ __helve=$?; set +ex; ${REPORT_FOLDER}; } 2>/dev/null`,
    'builtin exit "$__helve"',
  ].join('; ');
