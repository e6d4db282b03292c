import { matchesPieces } from './wildcard.ts';

/** The inside of a `Bash(...)` rule. It is matched against a command's words, so quoting and spacing do not matter. */
export interface CommandPattern {
  /** It has no wildcard. */
  isExact: boolean;
  /** The words before its first wildcard. The last may be only the start of one. */
  head: readonly string[];
  /** It spells out a chain, a pipe or a redirection, and so can only match a whole line. */
  hasOperator: boolean;
  matches(words: readonly string[]): boolean;
}

/** No word can hold a NUL, so a space inside a word is never taken for the gap between two. */
const GAP = '\0';
const HOME = /(?<=^|\s)(~|\$HOME)(?=[/\s]|$)/g;
const TOKEN = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|(\s+)|(\*)|(.)/gs;

/** A pattern that restricts is read widely: a space in it also matches a space inside a word. */
export function compileCommandPattern(specifier: string, restricts: boolean, home: string): CommandPattern {
  const text = specifier
    .trim()
    .replace(/\s*:\*$/, ' *')
    .replace(HOME, () => literalPattern([home]));
  const pieces = [''];
  const append = (more: string): void => void pieces.push(pieces.pop() + more);
  for (const [, single, double, escaped, gap, star, plain] of text.matchAll(TOKEN)) {
    if (star) pieces.push('');
    else if (gap) append(GAP);
    else if (double === undefined) append(single ?? escaped ?? plain ?? '');
    else {
      const [first = '', ...others] = double.split(/(?<!\\)\*/).map((each) => each.replace(/\\(["\\$`*])/g, '$1'));
      append(first);
      pieces.push(...others);
    }
  }
  const forms = [pieces];
  // `npm test *` also matches `npm test`.
  const beforeLast = pieces.at(-2);
  if (pieces.at(-1) === '' && beforeLast?.endsWith(GAP)) forms.push([...pieces.slice(0, -2), beforeLast.slice(0, -1)]);
  const gap = restricts ? ' ' : GAP;
  const spelled = forms.map((form) => form.map((piece) => piece.replaceAll(GAP, gap)));
  return {
    isExact: pieces.length === 1,
    head: (pieces[0] ?? '').split(GAP).filter(Boolean),
    hasOperator: /[|;&<>`]|\$\(/.test(specifier),
    matches: (words) => spelled.some((form) => matchesPieces(form, words.join(gap))),
  };
}

/** The pattern that matches these words and no others. */
export const literalPattern = (words: readonly string[]): string => words.map(literalWord).join(' ');

function literalWord(word: string): string {
  if (/^[^\s'"\\*~$()]+$/.test(word)) return word;
  return word.includes("'") && !/["\\*$`!]/.test(word) ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
