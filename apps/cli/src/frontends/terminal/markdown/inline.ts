import { safeText, style } from '@helve/ui';

/** Goes before the text, so that the parser does not read its start as a heading or a list. */
const PREFIX = '. ';
/** Safe text has no tabs, so a tab can carry a line break through the parser without starting a block. */
const LINE_BREAK = '\t';
const MARKUP = /[*_`[~\\&]/;

/** In text about code, these patterns are usually meant literally and not as markup. */
const LITERALS = [
  /__\w+__/, // __init__
  /(?<!~)~(?!~)/, // ~5
  /(?<=\w)\*\*?(?=\w)/, // 2*3
  /\*\*\/\*|\/\*\*\/\*?|(?<!\*)\*(?=\.\w)/, // globs
  /\\(?=[.(){}+?^/])/, // regular expressions, and Windows paths
];
/** Code spans and escapes are matched too, so that patterns inside them are skipped. */
const LITERAL = new RegExp(`(\`+).*?\\1|(${LITERALS.map(({ source }) => source).join('|')})|\\\\.`, 'g');

const CALLBACKS: Bun.markdown.RenderCallbacks = {
  // An entity such as `&#27;` becomes a control character only here.
  text: (text) => text.replaceAll('\n', ' ').split(LINE_BREAK).map(safeText).join('\n'),
  strong: (text) => style.strong(text),
  emphasis: (text) => style.italic(text),
  strikethrough: (text) => style.struck(text),
  codespan: (text) => style.accent(text),
  link: (text, { href }) => withAddress(text, href),
  image: (text, { src }) => withAddress(text, src),
};

/**
 * Styles the emphasis, code and links in a paragraph of safe text. A link always shows its address. This uses Bun's
 * parser, because `marked`'s inline lexer does not decode named entities, and takes seconds on thousands of unmatched
 * `_` and `*`.
 */
export function renderInline(text: string): string {
  if (!MARKUP.test(text)) return text;
  const escaped = text
    .replaceAll('\n', LINE_BREAK)
    .replace(LITERAL, (whole, _ticks, literal?: string) => (literal ? literal.replace(/[_~*\\]/g, '\\$&') : whole));
  return Bun.markdown.render(PREFIX + escaped, CALLBACKS, { noHtmlSpans: true }).slice(PREFIX.length);
}

function withAddress(text: string, address: string): string {
  const shown = safeText(address);
  return text === shown ? style.underlined(text) : `${style.underlined(text)} ${style.muted(`(${shown})`)}`;
}
