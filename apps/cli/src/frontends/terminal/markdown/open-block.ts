import type { MarkedToken, Token, Tokens } from 'marked';
import { canGrow, LIST_MARKER, partsOf } from './parts.ts';

/** Stands in for text that has been printed already. It is lexed, but never shown. */
const PRINTED = '.';
/** A block that no later line can continue. */
export const FINISHED_BLOCK = `# ${PRINTED}`;
/** A line such as `--|--` or `===` that is part of a paragraph. Indenting it keeps it from making a table or heading. */
const UNDERLINE_AS_TEXT = /\n *(?=[-=|:][-=|: ]*$)/gm;

/**
 * Returns a short piece of Markdown that leaves the lexer in the same state as all of `tokens`: the lists, quotes and
 * code fence that are still open, and the last paragraph or table. `replacement` takes the place of that last block.
 */
export function openBlockSource(tokens: readonly Token[], replacement?: string): string {
  const token = (tokens as MarkedToken[]).findLast(({ type }) => type !== 'space' && type !== 'checkbox');
  switch (token?.type) {
    case undefined:
      return '';
    case 'list':
      return openBlockSource(token.items, replacement);
    case 'list_item':
      return itemSource(token, replacement);
    case 'blockquote':
      return openBlockSource(token.tokens, replacement).replace(/^/gm, '> ');
    case 'code':
      return codeSource(token);
    case 'paragraph':
    case 'text':
      return replacement ?? token.text.trimEnd().replace(UNDERLINE_AS_TEXT, '\n    ');
    case 'table':
      return replacement ?? token.raw.trimEnd();
    default:
      return FINISHED_BLOCK;
  }
}

function itemSource(item: Tokens.ListItem, replacement?: string): string {
  const [first, second] = partsOf([item]);
  const isBulletPending = canGrow(first) && !second && replacement === undefined;
  if (isBulletPending) return item.raw.trimEnd();
  const marker = (LIST_MARKER.exec(item.raw)?.[0] ?? '-').replace(/(?<! )$/, ' ');
  const body = openBlockSource(item.tokens, replacement).replace(/^/gm, ' '.repeat(marker.length));
  return `${marker}${FINISHED_BLOCK}\n\n${body}`;
}

function codeSource({ raw, text, codeBlockStyle }: Tokens.Code): string {
  if (codeBlockStyle === 'indented') return `    ${PRINTED}`;
  const [opening = '', ...lines] = raw.trimEnd().split('\n');
  const fence = /`+|~+/.exec(opening)?.[0] ?? '';
  const isClosed = new RegExp(`^ {0,3}${fence}[~\`]*$`).test(lines.at(-1) ?? '');
  return [opening, ...(text ? [PRINTED] : []), ...(isClosed ? [fence] : [])].join('\n');
}
