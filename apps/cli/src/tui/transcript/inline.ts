import { safeText, style } from '@helve/ui';

/** Stands before the text, so that the parser cannot take its start for a heading or a list. */
const LEAD = '. ';
const MARKUP = /[*_`[~\\&]/;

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
  // In talk about code, `__init__` is a name and `~5` a guess far more often than either is markup.
  const escaped = line.replace(/(`+).*?\1|\\.|(__\w+__|(?<!~)~(?!~))/g, (whole, _ticks, literal?: string) =>
    literal ? literal.replace(/[_~]/g, '\\$&') : whole,
  );
  return Bun.markdown.render(LEAD + escaped, CALLBACKS, { noHtmlSpans: true }).slice(LEAD.length);
}

function withAddress(text: string, address: string): string {
  const shown = safeText(address);
  return text === shown ? style.underlined(text) : `${style.underlined(text)} ${style.muted(`(${shown})`)}`;
}
