import type { ShellArg } from '../command/types.ts';

/**
 * The flags that a program is known to take, separated by spaces:
 * - `-abc` is three flags without values, and `--all` is one.
 * - `-n=` takes a value, and `--arg==` takes two.
 * - `-f<` takes the name of a file that the program reads.
 * - `--color?` may have a value attached.
 * - `-#` accepts a number as a flag, as in `head -5`.
 */
export type FlagList = string;

export interface ParsedOptions {
  /** Each flag that was given, with its values. */
  flags: ReadonlyMap<string, readonly ShellArg[]>;
  operands: readonly ShellArg[];
  /** How many operands came before `--`, if it was there. */
  dashesAt: number | undefined;
  /** The files that are given as values of `<` flags. */
  files: readonly ShellArg[];
  /** True if every flag is in the list, and no computed argument could turn out to be a flag. */
  isUnderstood: boolean;
  /** Whether one of these flags was given, in full or abbreviated. */
  has(...names: string[]): boolean;
  valuesOf(...names: string[]): ShellArg[];
}

const parsedLists = new Map<FlagList, Map<string, string>>();

/** Parses arguments as getopt does. With `stopsAtOperand`, everything after the first operand is an operand too. */
export function parseOptions(args: readonly ShellArg[], list: FlagList, stopsAtOperand = false): ParsedOptions {
  const known = parseList(list);
  const flags = new Map<string, ShellArg[]>();
  const files: ShellArg[] = [];
  let operands: ShellArg[] = [];
  let dashesAt: number | undefined;
  let isUnderstood = true;
  let index = 0;

  const take = (flag: string, arg: ShellArg, attached: string | undefined): void => {
    const kind = known.get(flag);
    const needsValue = kind?.startsWith('=') || kind === '<';
    const value = attached === undefined ? (needsValue ? args[index++] : undefined) : { ...arg, text: attached };
    if (kind === '==' && args[index++]?.computed?.maySplit) isUnderstood = false;
    if (kind === undefined || (kind === '' && value) || value?.computed?.maySplit) isUnderstood = false;
    if (!flags.has(flag)) flags.set(flag, []);
    if (value) flags.get(flag)?.push(value);
    if (value && kind === '<') files.push(value);
  };

  for (let arg = args[index++]; arg; arg = args[index++]) {
    const { text } = arg;
    const isOperand = !text.startsWith('-') || text === '-';
    if (isOperand && arg.computed?.mayBeFlag) isUnderstood = false;
    if (text === '--' || (isOperand && stopsAtOperand)) {
      if (!isOperand) dashesAt = operands.length;
      operands = operands.concat(args.slice(isOperand ? index - 1 : index));
      break;
    }
    if (isOperand) operands.push(arg);
    else if (text.startsWith('--')) {
      const equals = text.indexOf('=');
      take(equals < 0 ? text : text.slice(0, equals), arg, equals < 0 ? undefined : text.slice(equals + 1));
    } else {
      const letters = known.has('-#') ? text.replace(/^-\d+/, '-') : text;
      for (let at = 1; at < letters.length; at++) {
        const flag = `-${letters[at]}`;
        take(flag, arg, (known.get(flag) && letters.slice(at + 1)) || undefined);
        if (known.get(flag)) break;
      }
    }
  }

  const abbreviations = [...flags.keys()].filter((flag) => flag.startsWith('--') && !known.has(flag));
  return {
    flags,
    operands,
    dashesAt,
    files,
    isUnderstood,
    has: (...names) => names.some((name) => flags.has(name) || abbreviations.some((short) => name.startsWith(short))),
    valuesOf: (...names) => names.flatMap((name) => flags.get(name) ?? []),
  };
}

function parseList(list: FlagList): Map<string, string> {
  let known = parsedLists.get(list);
  if (known) return known;
  known = new Map();
  for (const [, dashes, name = '', kind = ''] of list.matchAll(/(--?)([^\s=<?]+)(==|[=<?]?)/g)) {
    for (const each of dashes === '-' ? name : [name]) known.set(dashes + each, kind);
  }
  parsedLists.set(list, known);
  return known;
}
