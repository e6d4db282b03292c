import type { HLJSApi } from 'highlight.js';
import { style } from './style.ts';

const SCOPES: Record<string, keyof typeof style> = {
  keyword: 'special',
  'selector-tag': 'special',
  name: 'special',
  string: 'good',
  regexp: 'good',
  addition: 'good',
  deletion: 'bad',
  number: 'warning',
  literal: 'warning',
  title: 'accent',
  built_in: 'accent',
  type: 'accent',
  section: 'accent',
  'selector-class': 'accent',
  comment: 'muted',
  meta: 'muted',
};
const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&', '&quot;': '"', '&#x27;': "'" };

/**
 * Grammars can be slow on long input. A longer line is not highlighted, and a longer open string or comment is dropped.
 */
const MAX_LINE_LENGTH = 1000;
const MAX_CONTEXT_LENGTH = 4000;

let hljs: HLJSApi | undefined;

/** Code is plain until this has finished. It takes some tens of milliseconds, so start-up does not wait for it. */
export async function loadHighlighter(): Promise<void> {
  hljs ??= (await import('highlight.js/lib/common')).default;
}

/** Colours safe code a line at a time, so that it can be shown as it streams. */
export class Highlighter {
  readonly #language: string;
  /** The lines since a string or comment opened, if it is still open. */
  #context = '';

  /** `language` is a name or a file's extension. An unknown one gives plain text. */
  constructor(language: string) {
    this.#language = language;
  }

  /** False if the language is unknown or is plain text, or the grammars have not been loaded. */
  get isAvailable(): boolean {
    const grammar = hljs?.getLanguage(this.#language);
    return grammar !== undefined && grammar !== hljs?.getLanguage('plaintext');
  }

  /** Styles a finished line. */
  next(line: string): string {
    const html = this.#toHtml(line);
    if (html === undefined) return line;
    const isOpen = html.endsWith('</span>') && this.#context.length < MAX_CONTEXT_LENGTH;
    this.#context = isOpen ? `${this.#context}${line}\n` : '';
    return lastLineOf(html);
  }

  /** Styles a line that is still growing. */
  peek(line: string): string {
    const html = this.#toHtml(line);
    return html === undefined ? line : lastLineOf(html);
  }

  #toHtml(line: string): string | undefined {
    if (line.length > MAX_LINE_LENGTH || !this.isAvailable) return undefined;
    return hljs?.highlight(`${this.#context}${line}\n`, { language: this.#language }).value;
  }
}

function lastLineOf(html: string): string {
  const roles: (keyof typeof style | undefined)[] = [];
  let styled = '';
  for (const [token, scope] of html.matchAll(/<span class="(?:hljs-)?([\w-]*)[^>]*>|<\/span>|[^<]+/g)) {
    if (scope !== undefined) roles.push(scope === 'subst' ? undefined : (SCOPES[scope] ?? roles.at(-1)));
    else if (token === '</span>') roles.pop();
    else {
      const role = roles.at(-1);
      const text = token.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity);
      styled += role ? style[role](text) : text;
    }
  }
  return styled.split('\n').at(-2) ?? '';
}
