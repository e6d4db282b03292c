// The syntax of a skill's body: placeholders for arguments, and inline commands.

const INLINE_COMMAND = /^```![ \t]*\n(?<block>[^`]*?)\n```|(?<=^|\s)!`(?<inline>[^`\n]+)`/gm;
const PLACEHOLDER = /\$(?:ARGUMENTS\[\d+\]|\{\w+\}|\d+(?!\w)|[A-Za-z_]\w*)/.source;
const WORD = /(?:"[^"]*"|(?<!\w)'[^']*'|\\\s|\S)+/g;
/** Such a value means the same wherever it stands in a shell command. */
const PLAIN_VALUE = /^[\p{L}\p{N}_@%+=:,./-]*$/u;
/** After these, the shell starts a new level of quoting or parses text a second time, so quotes protect nothing. */
const NESTED_SYNTAX =
  /\$[$({['"]|\(\(|\[\[|<<|(^|\s)#|\b(eval|let|trap|ssh|watch|(ba|z|da|k)?sh\s+(-\S+\s+)*-\w*c)\b|\|\s*(ba|z|da|k)?sh\b/;

export type Part = { kind: 'text' | 'command'; text: string };

/** The body is divided before anything is put in, so neither an argument nor a command's output can add a command. */
export function partsOf(body: string): Part[] {
  const parts: Part[] = [];
  let end = 0;
  for (const { 0: whole, index, groups } of body.matchAll(INLINE_COMMAND)) {
    parts.push(
      { kind: 'text', text: body.slice(end, index) },
      { kind: 'command', text: groups?.inline ?? groups?.block ?? '' },
    );
    end = index + whole.length;
  }
  return [...parts, { kind: 'text', text: body.slice(end) }];
}

/** The values of one use of a skill. */
export class Placeholders {
  /** Whether any argument has been put in. */
  hasUsedArguments = false;
  readonly #words: string[];
  readonly #arguments: Map<string, string>;
  readonly #variables: Map<string, string>;

  constructor(args: string, names: readonly string[], variables: Record<string, string>) {
    this.#words = (args.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|(?<!\w)'([^']*)'|\\(\s)/g, '$1$2$3'));
    this.#variables = new Map(Object.entries(variables).map(([name, value]) => [`\${${name}}`, value]));
    this.#arguments = new Map([
      ['$ARGUMENTS', args],
      ...names.map((name, index) => [`$${name}`, this.#words[index] ?? ''] as const),
      ...this.#words.flatMap((word, index) => [[`$${index}`, word] as const, [`$ARGUMENTS[${index}]`, word] as const]),
    ]);
  }

  /** A backslash keeps a placeholder as it is. So does a missing argument, since `$5` may be a price. */
  fillText(text: string): string {
    return text.replace(new RegExp(`(\\\\?)(${PLACEHOLDER})`, 'g'), (whole, backslash, placeholder) => {
      if (backslash) return /^\$(\d|ARGUMENTS)/.test(placeholder) ? placeholder : whole;
      return this.#valueOf(placeholder) ?? whole;
    });
  }

  /** Puts each value in as quoted text. Throws if the command is one in which quoting cannot be relied on. */
  fillCommand(command: string): string {
    const isNested = NESTED_SYNTAX.test(command.replace(/\$\{\w+\}/g, ''));
    let openQuote = '';
    return command.replace(new RegExp(`\\\\[^'"]|\\\\?['"]|${PLACEHOLDER}`, 'g'), (token) => {
      // Inside single quotes, a backslash is an ordinary character.
      if (token === openQuote || (openQuote === "'" && token === "\\'")) openQuote = '';
      else if (!openQuote && /^['"]$/.test(token)) openQuote = token;
      const value = this.#valueOf(token);
      if (value === undefined) return token;
      if (PLAIN_VALUE.test(value)) return value;
      const words = token === '$ARGUMENTS' && !openQuote ? this.#words : [value];
      if (isNested && !words.every((word) => PLAIN_VALUE.test(word)))
        throw new Error(`${token} has characters that cannot be quoted safely in this command`);
      return `${openQuote}${words.map(quote).join(' ')}${openQuote}`;
    });
  }

  #valueOf(placeholder: string): string | undefined {
    this.hasUsedArguments ||= this.#arguments.has(placeholder);
    return this.#arguments.get(placeholder) ?? this.#variables.get(placeholder);
  }
}

/** Single quotes always, since the word may be joined to the text around its placeholder. */
const quote = (word: string): string => (word && PLAIN_VALUE.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
