// Removes the secrets from a package manager's settings. Such files are INI, TOML or flat YAML, and all three put one
// setting on a line. A setting is kept only if it is known to be harmless, so an unknown kind of secret is dropped too.

const SECRET_KEY = /auth|token|pass|secret|cred|key|otp|user|login|ident|mail|header|cookie/i;
/** The last word of a key whose value is a place or a choice. */
const HARMLESS_KEY =
  /(registry|registries|server|index(es)?|servers|url|links|repository|proxy|noproxy|host|mirror|name|ca-?file|cert|bundle|prefix|dir|folder|path|cache|tmp|spec|linker|pattern|mode|level|strategy|method|preference|version|age|before|newer|omit|include|exclude|without|with|binary|tag|access|shell|license|format|explicit|default)$/i;

const SWITCH = /^(true|false|yes|no|on|off|null)$/i;
const NUMBER = /^\d{1,7}$/;
/** The variable is not a secret, and commands can read its value anyway. */
const VARIABLE = /^\$(\{\w+\}|[A-Z_]+)$/;
const URL_PARTS = /^([a-z][a-z+]*:\/\/)(?:.*(?<!\/)@)?([\w.:[\]-]+)(\/[^?#\s]*)?(?:[?#].*)?$/i;
const PLAIN_WORD = /^[\w@~^*!./+$=<>{}-]*(:[\d:.Z]+)?$/;
/** Some registries put a token in the path. */
const RANDOM_TEXT = /(?=[\w-]{16})(?:(?=[\w-]*\d)|(?=[\w-]*[A-Z][\w-]*[A-Z]))[\w-]+/g;

const SECTION = /^\[\[?[\w.@"' -]+\]\]?$/;
/** A key, its separator and its value. The last kind of separator is the space of `.yarnrc`. */
const SETTING = /^((?:- +)?(?:"[^"]*"|'[^']*'|[^\s="']+?))(\s*=\s*|:(?:\s+|$)|\s+)(.*)$/;

/** A line, with the lines that are indented under it. */
interface Entry {
  indent: string;
  text: string;
  children: Entry[];
}

export function withoutSecrets(text: string): string {
  return parseEntries(text)
    .flatMap((entry) => redactEntry(entry, ''))
    .map((line) => `${line}\n`)
    .join('');
}

/** Whether any word in a file, comments included, suggests a secret. */
export const mentionsSecret = (text: string): boolean =>
  SECRET_KEY.test(text) || /:\/\/\S*[@?]/.test(text) || text.match(RANDOM_TEXT) !== null;

function parseEntries(text: string): Entry[] {
  // Comments go first, since an old token is often kept in one. Long strings and lists are then put on one line.
  const lines = text
    .replace(/(^|[ \t])[#;].*/gm, '')
    .replace(/("""|''')[\s\S]*?\1/g, '"..."')
    .replace(/=[ \t]*\[[^\]]*\]/g, (list) => list.replace(/\s+/g, ' '))
    .split(/\r\n?|\n/);
  const entries: Entry[] = [];
  for (const line of lines.filter((each) => each.trim())) {
    const entry = { indent: /^[ \t]*/.exec(line)?.[0] ?? '', text: line.trim(), children: [] };
    let siblings = entries;
    for (let last = siblings.at(-1); last && isUnder(entry, last); last = siblings.at(-1)) siblings = last.children;
    siblings.push(entry);
  }
  return entries;
}

/** YAML lets a list start in the same column as its key. */
const isUnder = (entry: Entry, { indent, text }: Entry): boolean =>
  entry.indent.length > indent.length || (entry.indent === indent && entry.text.startsWith('- ') && text.endsWith(':'));

function redactEntry({ indent, text, children }: Entry, parentKey: string): string[] {
  const redactChildren = (key: string): string[] => children.flatMap((child) => redactEntry(child, key));
  if (SECTION.test(text)) return [indent + text, ...redactChildren('')];

  const [, dash = '', item = ''] = /^(- +)?(\S+)$/.exec(text) ?? [];
  const isListItem = parentKey !== '' && item !== '' && (item.includes('://') || !/=|:$/.test(item));
  const [, key = '', separator = '', value = ''] = isListItem ? ['', parentKey, '', item] : (SETTING.exec(text) ?? []);
  if (!key) return [];
  const start = indent + (isListItem ? dash : redactKey(key) + separator);
  if (value === '') {
    const kept = SECRET_KEY.test(nameOf(key)) ? [] : redactChildren(key);
    return kept.length > 0 ? [start, ...kept] : [];
  }
  const kept = redactValue(key, value);
  // In most of these formats, an indented line after a value is a setting of its own.
  if (kept === undefined) return key.startsWith('- ') || SECRET_KEY.test(key) ? [] : redactChildren('');
  return [start + kept, ...redactChildren(key)];
}

/** A key can be the URL of a registry. */
const redactKey = (key: string): string =>
  key.replace(/(?<=\/\/)[^/]*@/, '').replace(/(?<=\/\/[^/]+)\/.*\//, (path) => path.replace(RANDOM_TEXT, 'REDACTED'));

/** The part of a key that says what the value is: `registry` in `@scope:registry`, and nothing in a bare URL. */
const nameOf = (key: string): string => key.replace(/["']|\[\]$/g, '').replace(/^(.*:|.*\/\/.*)/, '');

function redactValue(key: string, value: string): string | undefined {
  const [, open, inner = '', close] = /^([[{])(.*)([\]}])$/.exec(value) ?? [];
  if (open) {
    const items = inner.split(',').map((item) => item.trim());
    const kept = items.flatMap((text) =>
      open === '[' ? (text && redactValue(key, text)) || [] : redactEntry({ indent: '', text, children: [] }, ''),
    );
    return kept.length > 0 ? `${open}${kept.join(', ')}${close}` : undefined;
  }
  const [, quote = '', bare = value] = /^(["'])(.*)\1$/.exec(value) ?? [];
  if (SWITCH.test(bare) || VARIABLE.test(bare)) return value;
  if (SECRET_KEY.test(nameOf(key))) return undefined;
  if (NUMBER.test(bare)) return value;
  const words = bare.split(/([\s,]+)/).map((word, index) => (index % 2 ? word : redactWord(key, word)));
  return words.includes(undefined) ? undefined : quote + words.join('') + quote;
}

function redactWord(key: string, word: string): string | undefined {
  // A URL is repaired rather than dropped, or the tool would fall back from a private registry to the public one.
  const [, scheme, host, path = ''] = URL_PARTS.exec(word) ?? [];
  if (scheme) return `${scheme}${host}${path.replace(RANDOM_TEXT, 'REDACTED')}`;
  const isPath = /^[~.]?\//.test(word);
  const isHarmless = HARMLESS_KEY.test(nameOf(key)) && PLAIN_WORD.test(word) && (isPath || !word.match(RANDOM_TEXT));
  return isHarmless ? word : undefined;
}
