import { safeText, style } from '@helve/ui';

/** Stands before the text, so that the parser cannot take its start for a heading or a list. */
const LEAD = '. ';
const MARKUP = /[*_`[~\\&]/;

/** In talk about code, these are meant as written far more often than as markup. */
const LITERALS = [
  /__\w+__/, // __init__
  /(?<!~)~(?!~)/, // ~5
  /(?<=\w)\*\*?(?=\w)/, // 2*3
  /\*\*\/\*|\/\*\*\/\*?|(?<!\*)\*(?=\.\w)/, // globs
  /\\(?=[.(){}+?^/])/, // regular expressions, and Windows paths
];
/** Code and escapes are matched too, so that nothing inside them is. */
const LITERAL = new RegExp(`(\`+).*?\\1|(${LITERALS.map(({ source }) => source).join('|')})|\\\\.`, 'g');

const CALLBACKS: Bun.markdown.RenderCallbacks = {
  // An entity such as `&#27;` becomes a control character only here.
  text: (text) => safeText(text).replaceAll('\n', ' '),
  strong: (text) => style.strong(text),
  emphasis: (text) => style.italic(text),
  strikethrough: (text) => style.struck(text),
  codespan: (text) => style.accent(text),
  link: (text, { href }) => withAddress(text, href),
  image: (text, { src }) => withAddress(text, src),
};

/** Styles the emphasis, code and links in one safe line of Markdown. A link always shows where it leads. */
export function renderInline(line: string): string {
  if (!MARKUP.test(line)) return line;
  const escaped = line.replace(LITERAL, (whole, _ticks, literal?: string) =>
    literal ? literal.replace(/[_~*\\]/g, '\\$&') : whole,
  );
  return Bun.markdown.render(LEAD + escaped, CALLBACKS, { noHtmlSpans: true }).slice(LEAD.length);
}

function withAddress(text: string, address: string): string {
  const shown = safeText(address);
  return text === shown ? style.underlined(text) : `${style.underlined(text)} ${style.muted(`(${shown})`)}`;
}
