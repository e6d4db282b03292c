// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are expansions for bash
// The bash that stands between the host and a command. Its arguments are the folder, the number of variables to
// export, those variables, and for a program its own arguments. Each script is one line, so that the line numbers
// in bash's errors are the command's own.
import { markScript } from './descendants.ts';

/** What a shell command's third descriptor carries if its folder could not be entered. Otherwise, its last folder. */
export const NO_FOLDER = '!';

const setUp = (mark: string, onNoFolder: string): string[] => [
  markScript(mark),
  // 4 and 5 are the sandbox's namespaces.
  'exec 4<&- 5<&-',
  `cd -- "$1" || { ${onNoFolder}; }`,
  'unset OLDPWD',
  '(($2 == 0)) || export "${@:3:$2}"',
  'shift $(($2 + 2))',
];

export const programScript = (mark: string): string => [...setUp(mark, 'exit 126'), 'exec "$@"'].join('; ');

/** The descriptor is one that no script would pick. The braces keep `set -x` from showing it. */
const REPORT_FOLDER = 'builtin printf "%s\\0" "${PWD-}" >&217';

/** The command comes on standard input, which has no size limit and does not show in `ps` or match `pkill -f`. */
export const shellScript = (mark: string): string =>
  [
    'exec 217>&3 3>&-',
    ...setUp(mark, `printf '${NO_FOLDER}\\0' >&217; exit 126`),
    // `-d` reads a byte at a time, but the bash 3 of macOS has no `-N`.
    `if ((BASH_VERSINFO > 4)); then LC_ALL=C read -rN 2147483647 __helve || :; else IFS= read -rd '' __helve || :; fi`,
    'exec </dev/null',
    // The trap covers `exit` and `set -e`; the last step covers a command that sets a trap of its own.
    `trap '{ ${REPORT_FOLDER} || :; } 2>/dev/null' EXIT`,
    'eval "$__helve"',
    `{ __helve=$?; set +ex; ${REPORT_FOLDER}; } 2>/dev/null`,
    'builtin exit "$__helve"',
  ].join('; ');
