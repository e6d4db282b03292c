import type { Arg } from '../shell/types.ts';

/**
 * The flags that a program is known to take, separated by spaces:
 * `-abc` three switches; `--all` one; `-n=` takes a value; `--arg==` two; `-f<` a file that it reads;
 * `--color?` may have a value attached; `-#` a number, as in `head -5`.
 */
export type FlagList = string;

export interface Options {
  /** Each flag that was given, with its values. */
  flags: ReadonlyMap<string, readonly Arg[]>;
  operands: readonly Arg[];
  /** How many operands came before `--`, if it was there. */
  dashesAt: number | undefined;
  /** The files that flags name. */
  files: readonly Arg[];
  /** Every flag is in the list, and no computed word could be another. */
  isUnderstood: boolean;
  /** Whether one of these was given, or an unlisted abbreviation of one. */
  has(...names: string[]): boolean;
  valuesOf(...names: string[]): Arg[];
}

const parsedLists = new Map<FlagList, Map<string, string>>();

/** Reads arguments as getopt does. With `stopsAtOperand`, all that follows the first operand is an operand too. */
export function parseOptions(args: readonly Arg[], list: FlagList, stopsAtOperand = false): Options {
  const known = parseList(list);
  const flags = new Map<string, Arg[]>();
  const files: Arg[] = [];
  let operands: Arg[] = [];
  let dashesAt: number | undefined;
  let isUnderstood = true;
  let index = 0;

  const take = (flag: string, arg: Arg, attached: string | undefined): void => {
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
