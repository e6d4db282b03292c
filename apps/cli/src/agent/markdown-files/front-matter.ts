import { attempt } from '@helve/system';

const FIELD_START = /^(?=["']?[\w-]+["']?[ \t]*:)/m;
const FIELD = /^["']?([\w-]+)["']?[ \t]*:(.*)$/s;
/** One line that YAML would read as the same text. Most fields are like this, and so need no parser. */
const PLAIN_VALUE = /^[ \t]+\w[^\n#]*\s*$/;

/**
 * The fields at the top of a Markdown file. People write invalid YAML there, such as `description: Use when: x`, so
 * each field is parsed alone, and one that does not parse is taken as it is written. Names are compared in lower case.
 */
export class FrontMatter {
  readonly #fields = new Map<string, string>();

  constructor(source: string) {
    for (const field of source.split(FIELD_START)) {
      const [, name, value = ''] = FIELD.exec(field) ?? [];
      if (name) this.#fields.set(name.toLowerCase(), value);
    }
  }

  has(name: string): boolean {
    return this.#fields.has(name.toLowerCase());
  }

  /** Undefined if the field is missing or empty. */
  text(name: string): string | undefined {
    const value = this.#parse(name);
    return (typeof value === 'string' ? value : this.#source(name)).trim() || undefined;
  }

  flag(name: string): boolean | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^(true|yes|on|1)$/i.test(text)) return true;
    if (/^(false|no|off|0)$/i.test(text)) return false;
    throw new Error(`${name} must be true or false`);
  }

  /** The items of a list. Each item, or a field that is not a list, is divided further by `split`. */
  list(name: string, split: (text: string) => string[]): string[] {
    const value = this.#parse(name);
    const items = Array.isArray(value) ? value : [value];
    if (items.every((item) => typeof item === 'string')) return items.flatMap(split);
    const written = this.#source(name).trim();
    const lines = written.replace(/^\[(.*)\]$/s, '$1').split('\n');
    return lines.flatMap((line) => split(line.replace(/^\s*- |(^|\s)#.*/g, ''))).map(unquote);
  }

  #source(name: string): string {
    return this.#fields.get(name.toLowerCase()) ?? '';
  }

  #parse(name: string): unknown {
    const source = this.#source(name);
    if (!source.trim() || PLAIN_VALUE.test(source)) return source.trim();
    const yaml: typeof import('yaml') = require('yaml');
    // With the failsafe schema, every scalar stays text.
    return attempt(() => yaml.parse(`field: ${source}`, { schema: 'failsafe', logLevel: 'error' }).field);
  }
}

const unquote = (text: string): string => text.replace(/^(["'])(.*)\1$/, '$2');

/** Throws if the front matter does not end. */
export function splitFrontMatter(text: string): { fields: FrontMatter; body: string } {
  const [whole = '', source = ''] = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text) ?? [];
  if (!whole && /^\s*---[ \t]*\n[\w-]+:/.test(text)) throw new Error('its front matter has no closing --- line');
  return { fields: new FrontMatter(source), body: text.slice(whole.length).trim() };
}
