import { literalArg, unknownArg, withGlobMatches } from '../command/args.ts';
import { isOneOf } from '../command/lookup.ts';
import type { FileSelection, ShellArg, ShellCommand } from '../command/types.ts';

interface FindCommand {
  roots: readonly ShellArg[];
  selection: FileSelection;
  /** The commands run by `-exec`, `-execdir`, `-ok` and `-okdir`. */
  commands: { args: ShellArg[]; folder?: ShellArg; takesInput: false }[];
  /** How much `-delete` removes. It is `all` if no test comes before it. */
  deletes?: 'some' | 'all';
  /** Whether find itself changes nothing. `commands` are judged separately. */
  isReadOnly: boolean;
  printsOnlyNames: boolean;
}

const OPERATORS = '( ) ! , -a -and -o -or -not';
const SWITCHES = '-print -print0 -depth -xdev -mount -follow -noleaf -daystart -true -false -prune -quit -ls';
const TESTS = '-empty -readable -writable -executable -nouser -nogroup';
const SETTINGS_WITH_VALUE = '-type -xtype -maxdepth -mindepth -regextype -printf';
const TESTS_WITH_VALUE =
  /^-(i?(name|path|wholename|regex|lname)|[acm](time|min)|[ac]?newer|newer[aBcm][aBcmt]|size|perm|user|group|[ug]id|links|inum|samefile|fstype)$/;

export function parseFind({ args: all, cwd }: ShellCommand): FindCommand {
  const args = withGlobMatches(all.slice(1));
  const first = args.findIndex(({ text }) => !/^-[HLPEsx]$/.test(text));
  const start = args.findIndex(({ text }, at) => at >= first && /^(-|[(!]$)/.test(text));
  const named = first < 0 ? [] : args.slice(first, start < 0 ? undefined : start);
  const roots = named.length > 0 ? named : [literalArg('.')];
  const words: string[] = [];
  const names: string[] = [];
  const actions: { args: ShellArg[]; isInFolder: boolean }[] = [];
  let isReadOnly = !roots.some((root) => root.computed?.mayBeFlag);
  let isNarrowed = false;
  let deletes: FindCommand['deletes'];

  for (let at = start, arg = args[at]; arg; arg = args[++at]) {
    const { text } = arg;
    words.push(text);
    isNarrowed ||= narrows(text, args[at + 1]?.text);
    if (text === '-delete') deletes ??= isNarrowed ? 'some' : 'all';
    if (isOneOf(text, '-exec -execdir -ok -okdir')) {
      const isEnd = ({ text }: ShellArg, index: number): boolean =>
        index > at && (text === ';' || (text === '+' && args[index - 1]?.text === '{}'));
      const found = args.findIndex(isEnd);
      const end = found < 0 ? args.length : found;
      const command = args.slice(at + 1, end);
      // A computed word could end the command, and be followed by `-delete`.
      if (command.some((word) => word.computed?.mayBeFlag)) isReadOnly = false;
      actions.push({ args: command, isInFolder: text.endsWith('dir') });
      at = end;
    } else if (TESTS_WITH_VALUE.test(text) || isOneOf(text, SETTINGS_WITH_VALUE)) {
      const value = args[++at];
      if (value?.computed?.maySplit) isReadOnly = false;
      if (text === '-name' && value && !value.computed && actions.length === 0) names.push(value.text);
    } else if (!isOneOf(text, `${OPERATORS} ${SWITCHES} ${TESTS}`)) isReadOnly = false;
  }

  const links = args.some(({ text }) => text === '-L' || text === '-follow') ? 'all' : undefined;
  const selection: FileSelection = {
    links,
    names: names.length > 0 && requiresName(words) ? names : undefined,
    isNarrowed,
  };
  const origin = cwd === undefined ? undefined : ({ kind: 'names', roots, cwd, selection } as const);
  const item: ShellArg = { text: '{}', computed: { maySplit: true, mayBeFlag: false, origin } };
  return {
    roots,
    selection,
    commands: actions.map(({ args, isInFolder }) => ({
      args: args.map((arg) => replacePlaceholder(arg, '{}', item)),
      folder: isInFolder ? unknownArg('{}') : undefined,
      takesInput: false,
    })),
    deletes,
    isReadOnly,
    printsOnlyNames: actions.length === 0 && !words.includes('-printf') && !words.includes('-ls'),
  };
}

function narrows(test: string, value: string | undefined): boolean {
  if (test === '-type') return value !== 'f' && value !== 'd';
  return TESTS_WITH_VALUE.test(test) ? value !== '*' : isOneOf(test, TESTS);
}

/**
 * Whether a file must match one of the `-name` tests to be printed. `words` is the expression without the tests'
 * values.
 */
function requiresName(words: readonly string[]): boolean {
  const rest = words.join(' ').replace(/\( -name( -or? -name)+ \)|^-name( -or? -name)+$|(-not|!) -i?path/g, '-name');
  return !/(^| )(-or?|-not|!|,|-print0?) /.test(rest);
}

/** Replaces the placeholder (usually `{}`) with the item that `find` or `xargs` supplies. */
export function replacePlaceholder(arg: ShellArg, placeholder: string, item: ShellArg): ShellArg {
  if (!arg.text.includes(placeholder)) return arg;
  const mayBeFlag = arg.text.startsWith('-') || (arg.text.startsWith(placeholder) && item.computed?.mayBeFlag === true);
  return arg.text === placeholder ? item : { text: arg.text, computed: { maySplit: false, mayBeFlag } };
}
