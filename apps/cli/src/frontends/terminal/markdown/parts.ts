import { style } from '@helve/ui';
import type { MarkedToken, Token, Tokens } from 'marked';
import stringWidth from 'string-width';

type Content =
  | { kind: 'blank' | 'rule' }
  | { kind: 'paragraph' | 'table'; text: string }
  | { kind: 'heading'; text: string; depth: number }
  | { kind: 'code'; text: string; language: string; isFirstLine: boolean };

/** The unit that is printed: one line of code, or one whole block of another kind. */
export type Part = Content & {
  /** The bullets and quote bars before the first row. */
  prefix: string;
  /** What goes before each later row. It is as wide as `prefix`. */
  indent: string;
};

export const LIST_MARKER = /^ *(?:[-*+]|\d+[.)])(?: {1,4}(?! )| ?)/;
const CHECKBOX = /^\[[ xX]\] +/;
const ENDS_WITH_BLANK_LINE = /\n *\n$/;

const part = (content: Content): Part => ({ ...content, prefix: '', indent: '' });

/** Whether a later line can still change the part. */
export const canGrow = (part?: Part): part is Part & { kind: 'paragraph' | 'table' } =>
  part?.kind === 'paragraph' || part?.kind === 'table';

/** Flattens nested tokens into parts. Blocks are separated by a blank row where the source has one, and around code. */
export function partsOf(tokens: readonly Token[]): Part[] {
  const parts: Part[] = [];
  let wantsBlank = false;
  for (const token of tokens as MarkedToken[]) {
    const previous = parts.at(-1)?.kind;
    const needsGap = token.type === 'code' || (token.type !== 'space' && (wantsBlank || previous === 'code'));
    if (needsGap && previous && previous !== 'blank') parts.push(part({ kind: 'blank' }));
    parts.push(...partsOfToken(token));
    wantsBlank = token.type === 'space' || ENDS_WITH_BLANK_LINE.test(token.raw);
  }
  return parts;
}

function partsOfToken(token: MarkedToken): Part[] {
  switch (token.type) {
    case 'paragraph':
    case 'text':
      return [part({ kind: 'paragraph', text: token.text.trimEnd() })];
    case 'heading':
      return [part({ kind: 'heading', text: token.text, depth: token.depth })];
    case 'hr':
      return [part({ kind: 'rule' })];
    case 'table':
      return [part({ kind: 'table', text: token.raw.trimEnd() })];
    case 'code': {
      const language = /^[\w+#-]*/.exec(token.lang ?? '')?.[0] ?? '';
      const lines = token.text ? token.text.replace(/\n$/, '').split('\n') : [];
      return lines.map((text, at) => part({ kind: 'code', text, language, isFirstLine: at === 0 }));
    }
    case 'blockquote':
      return nest(partsOf(token.tokens), style.muted('│ '), style.muted('│ '));
    case 'list':
      return partsOf(token.items);
    case 'list_item':
      return partsOfItem(token);
    default:
      return [];
  }
}

function partsOfItem(item: Tokens.ListItem): Part[] {
  const parts = partsOf(item.tokens.filter(({ type }) => type !== 'checkbox'));
  const [first] = parts;
  let bullet = (LIST_MARKER.exec(item.raw)?.[0] ?? '-').trim().replace(/[-*+]/, '•');
  if (item.task) bullet = item.checked ? '☑' : '☐';
  // In a list with blank lines, the lexer leaves the checkbox in the text.
  if (item.task && first?.kind === 'paragraph') first.text = first.text.replace(CHECKBOX, '');
  // Code starts under the bullet, so that it can be copied without it.
  if (!first || first.kind === 'code') parts.unshift(part({ kind: 'blank' }));
  return nest(parts, `${style.muted(bullet)} `, ' '.repeat(stringWidth(bullet) + 1));
}

const nest = (parts: Part[], prefix: string, indent: string): Part[] =>
  parts.map((inner, at) => ({
    ...inner,
    prefix: (at === 0 ? prefix : indent) + inner.prefix,
    indent: indent + inner.indent,
  }));
