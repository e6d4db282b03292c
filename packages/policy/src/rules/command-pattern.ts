import { matchesPieces } from './wildcard.ts';

/** The inside of a `Bash(...)` rule. It is matched against a command's words, so quoting and spacing do not matter. */
export interface CommandPattern {
  /** It has no wildcard. */
  isExact: boolean;
  /** The words before the first wildcard. The last one may be incomplete. */
  fixedWords: readonly string[];
  /** The pattern contains a chain, a pipe or a redirection, so it can only match a whole line. */
  hasOperator: boolean;
  matches(words: readonly string[]): boolean;
}

/** A word cannot contain a NUL, so a space inside a word is never confused with this separator. */
const WORD_SEPARATOR = '\0';
const HOME = /(?<=^|\s)(~|\$HOME)(?=[/\s]|$)/g;
const TOKEN = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|(\s+)|(\*)|(.)/gs;

/** `restricts` is true for deny and ask rules. In those, a space also matches a space inside a word. */
export function compileCommandPattern(specifier: string, restricts: boolean, home: string): CommandPattern {
  const text = specifier
    .trim()
    .replace(/\s*:\*$/, ' *')
    .replace(HOME, () => literalPattern([home]));
  const pieces = [''];
  const append = (more: string): void => void pieces.push(pieces.pop() + more);
  for (const [, single, double, escaped, gap, star, plain] of text.matchAll(TOKEN)) {
    if (star) pieces.push('');
    else if (gap) append(WORD_SEPARATOR);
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
  if (pieces.at(-1) === '' && beforeLast?.endsWith(WORD_SEPARATOR))
    forms.push([...pieces.slice(0, -2), beforeLast.slice(0, -1)]);
  const gap = restricts ? ' ' : WORD_SEPARATOR;
  const spelled = forms.map((form) => form.map((piece) => piece.replaceAll(WORD_SEPARATOR, gap)));
  return {
    isExact: pieces.length === 1,
    fixedWords: (pieces[0] ?? '').split(WORD_SEPARATOR).filter(Boolean),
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
