import { isAmong, literal, spread, unknownArg } from '../shell/args.ts';
import type { Arg, Command, Reach } from '../shell/types.ts';

interface Find {
  roots: readonly Arg[];
  reach: Reach;
  /** What `-exec` and its like run. */
  commands: { args: Arg[]; folder?: Arg; takesInput: false }[];
  /** What its `-delete` comes to: with no test before it, `all`. */
  deletes?: 'some' | 'all';
  /** Apart from `commands`, it only looks. */
  isReadOnly: boolean;
  printsOnlyNames: boolean;
}

const OPERATORS = '( ) ! , -a -and -o -or -not';
const SWITCHES = '-print -print0 -depth -xdev -mount -follow -noleaf -daystart -true -false -prune -quit -ls';
const TESTS = '-empty -readable -writable -executable -nouser -nogroup';
const SETTINGS_WITH_VALUE = '-type -xtype -maxdepth -mindepth -regextype -printf';
const TESTS_WITH_VALUE =
  /^-(i?(name|path|wholename|regex|lname)|[acm](time|min)|[ac]?newer|newer[aBcm][aBcmt]|size|perm|user|group|[ug]id|links|inum|samefile|fstype)$/;

export function parseFind({ args: all, cwd }: Command): Find {
  const args = spread(all.slice(1));
  const first = args.findIndex(({ text }) => !/^-[HLPEsx]$/.test(text));
  const start = args.findIndex(({ text }, at) => at >= first && /^(-|[(!]$)/.test(text));
  const named = first < 0 ? [] : args.slice(first, start < 0 ? undefined : start);
  const roots = named.length > 0 ? named : [literal('.')];
  const words: string[] = [];
  const names: string[] = [];
  const actions: { args: Arg[]; isInFolder: boolean }[] = [];
  let isReadOnly = !roots.some((root) => root.computed?.mayBeFlag);
  let isNarrowed = false;
  let deletes: Find['deletes'];

  for (let at = start, arg = args[at]; arg; arg = args[++at]) {
    const { text } = arg;
    words.push(text);
    isNarrowed ||= narrows(text, args[at + 1]?.text);
    if (text === '-delete') deletes ??= isNarrowed ? 'some' : 'all';
    if (isAmong(text, '-exec -execdir -ok -okdir')) {
      const isEnd = ({ text }: Arg, index: number): boolean =>
        index > at && (text === ';' || (text === '+' && args[index - 1]?.text === '{}'));
      const found = args.findIndex(isEnd);
      const end = found < 0 ? args.length : found;
      const command = args.slice(at + 1, end);
      // A computed word could end the command, and be followed by `-delete`.
      if (command.some((word) => word.computed?.mayBeFlag)) isReadOnly = false;
      actions.push({ args: command, isInFolder: text.endsWith('dir') });
      at = end;
    } else if (TESTS_WITH_VALUE.test(text) || isAmong(text, SETTINGS_WITH_VALUE)) {
      const value = args[++at];
      if (value?.computed?.maySplit) isReadOnly = false;
      if (text === '-name' && value && !value.computed && actions.length === 0) names.push(value.text);
    } else if (!isAmong(text, `${OPERATORS} ${SWITCHES} ${TESTS}`)) isReadOnly = false;
  }

  const links = args.some(({ text }) => text === '-L' || text === '-follow') ? 'all' : undefined;
  const reach: Reach = { links, names: names.length > 0 && requiresName(words) ? names : undefined, isNarrowed };
  const origin = cwd === undefined ? undefined : ({ kind: 'names', roots, cwd, reach } as const);
  const item: Arg = { text: '{}', computed: { maySplit: true, mayBeFlag: false, origin } };
  return {
    roots,
    reach,
    commands: actions.map(({ args, isInFolder }) => ({
      args: args.map((arg) => fillIn(arg, '{}', item)),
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
  return TESTS_WITH_VALUE.test(test) ? value !== '*' : isAmong(test, TESTS);
}

/** Whether a file must match one of the `-name` tests to be printed, going by the expression less its values. */
function requiresName(words: readonly string[]): boolean {
  const rest = words.join(' ').replace(/\( -name( -or? -name)+ \)|^-name( -or? -name)+$|(-not|!) -i?path/g, '-name');
  return !/(^| )(-or?|-not|!|,|-print0?) /.test(rest);
}

/** Puts the item that `find` or `xargs` supplies where its mark stands. */
export function fillIn(arg: Arg, mark: string, item: Arg): Arg {
  if (!arg.text.includes(mark)) return arg;
  const mayBeFlag = arg.text.startsWith('-') || (arg.text.startsWith(mark) && item.computed?.mayBeFlag === true);
  return arg.text === mark ? item : { text: arg.text, computed: { maySplit: false, mayBeFlag } };
}
