import type { Lexer, MarkedToken, Token } from 'marked';

/** Deeper lists and quotes are shown as code, because the lexer recurses once for each level. */
const MAX_DEPTH = 12;

let createLexer: (() => Lexer) | undefined;

/** Splits Markdown into block tokens. Their text is not parsed further. */
export function lexBlocks(source: string): MarkedToken[] {
  createLexer ??= loadLexer();
  return createLexer().blockTokens(source) as MarkedToken[];
}

/** `marked` is loaded for the first reply, so that it does not slow down start-up. */
function loadLexer(): () => Lexer {
  const marked: typeof import('marked') = require('marked');

  /** HTML and link definitions are left as text, since a terminal has no other way to show them. */
  class TextTokenizer extends marked.Tokenizer {
    override html = (): undefined => undefined;
    override def = (): undefined => undefined;
  }

  class BlockLexer extends marked.Lexer {
    #depth = 0;

    override blockTokens<Tokens extends Token[]>(
      source: string,
      tokens?: Tokens,
      continuesParagraph?: boolean,
    ): Tokens {
      const found = tokens ?? ([] as Token[] as Tokens);
      if (this.#depth > MAX_DEPTH) found.push({ type: 'code', raw: source, text: source, codeBlockStyle: 'indented' });
      else {
        this.#depth++;
        super.blockTokens(source, found, continuesParagraph);
        this.#depth--;
      }
      return found;
    }
  }

  return () => new BlockLexer({ gfm: true, tokenizer: new TextTokenizer() });
}
