/** A kind of secret that secretlint's recommended preset does not detect. */
interface SecretRule {
  what: string;
  /** The secret is the group `value`, or else the whole match. Every repetition is bounded, to keep scans linear. */
  pattern: RegExp;
  /** The files it applies to. The default is all. */
  files?: RegExp;
  /** Returns false for a match that only looks like a secret. */
  isSecret?(value: string): boolean;
}

const PASSWORD_NAME = '(?:password|passwd|passphrase|[_.](?:pass|pwd))';
const TOKEN_NAME = '(?:secret|token|(?:api|access|secret|private)[_-]?key)';

/** An assignment or key separator after a name, with an optional type annotation and string prefix. */
const ASSIGNED = String.raw`["']?\]?(?::|(?:: ?[\w&[\]]{1,20})? {0,40}(?::=|=>|=)) {0,40}[bru@]?`;
const ONE_WORD = String.raw`[^\s"'\x60]{6,500}`;
const PHRASE = '[a-z]{1,20}(?: [a-z0-9]{1,20}){2,11}';

/** Matches a quoted value that is assigned to `name`. */
const quoted = (name: string, value: string = ONE_WORD): RegExp =>
  new RegExp(String.raw`${name}${ASSIGNED}("""|["'\x60])(?<value>${value})\1`, 'dgi');

/** Matches an unquoted value at the end of a line. It is not used for code, where that would be a variable. */
const bare = (name: string): RegExp =>
  new RegExp(String.raw`${name} {0,40}[:=] {0,40}(?<value>[^\s"'\x60!*&|>(\[][^\s(]{5,500})(?=$| {1,40}#)`, 'dgim');

const OTHER_PASSWORD_PATTERNS = [
  quoted(String.raw`\b(?:db|user|admin|root)?(?:pass|pwd)`),
  /setPassword\((["'])(?<value>[^\s"']{6,500})\1/dgi,
  /<password>(?<value>[^\s<]{6,500})<\//dgi,
  /; ?(?:Password|Pwd)=(?<value>[^\s;"'\x60(]{6,500})[;"']/dg, // a connection string
];

const CONFIG_FILE = /\.(?:ya?ml|ini|properties|conf|cfg|cnf|sh|bash|zsh|envrc)$|(?:^|\/)(?:Dockerfile|\.env)[^/]*$/i;
/** An empty path means text that is not a file, such as the commit message. */
const PROSE = /^$|\.(?:md|txt)$/i;

/** Values that refer to a secret, or describe one, but are not secret. */
const PLACEHOLDERS = [
  /^\$[A-Za-z_]+\w*$|\$[({]|\{.*\}|^<.*>$|^%.*[%s]$/, // a variable or template field
  /example|placeholder|change[_-]?(?:me|it|this)|your[_-]|dummy|fake|redacted|x{4}|\*{3}|\.{3}/i,
  /^(?:test|mock|sample)(?:[_-]|pass|$)/i,
  /^(.)\1+$/,
  /^[~>=v]*\d+\.\d+\.\d+/, // a package version
  /^(?:[a-z]+:\/\/|[.~]{0,2}\/[\w.-]+\/|[#.][a-z-]+$|\^)/, // a URL, a path, a selector, a pattern
  /^[A-Z]+(?:_[A-Z]+)+$|^[a-zA-Z_]+(?:[./|:][a-zA-Z_-]+)+$/, // a constant's name or a property path
  /^(?!.*secret)\D*(?:passw|passphrase)\D*$/i, // a field name or label
  /^(?:string|boolean|required|optional|hidden|invalid|missing|secret|postgres|undefined)$/i,
  /[^\0-\x7f]/, // a translated label
];

const isLiteral = (value: string): boolean => !PLACEHOLDERS.some((placeholder) => placeholder.test(value));

/** A stricter test for places where the name is weak evidence. In a sentence, any word can follow "password:". */
const isLiteralWithDigit = (value: string): boolean => /\d/.test(value) && /[a-z]/i.test(value) && isLiteral(value);

/** A label or message contains a capital letter or one of these common words. A passphrase usually does not. */
const SENTENCE =
  /[A-Z]|passw|passphr|\b(?:an?|the|is|are|be|to|of|or|in|at|not?|your?|must|too|this|here|wrong|in?valid)\b/;
const isPassphrase = (value: string): boolean => !SENTENCE.test(value) && isLiteral(value);

/** "Token" has other meanings, as in a parser, so the value must also look randomly generated. */
const isLiteralToken = (value: string): boolean =>
  value.length >= 16 && /\d.*\d/.test(value) && /[a-z]/i.test(value) && isLiteral(value);

export const SECRET_RULES: readonly SecretRule[] = [
  {
    // Matches any key with a body, including an encrypted one. A header alone occurs in code that handles keys.
    what: 'a private key',
    pattern:
      /-----BEGIN [A-Z0-9 ]{0,16}PRIVATE KEY(?: BLOCK)?-----(?=(?:\r?\n|\\n)[ +-]{0,40}[\w+/=]{3,99}(?:$|\\n)|.{0,160}?[A-Za-z0-9+/]{40})(?:.{0,12000}?-----END|(?:\s{1,40}[\w+/=-]{1,99}){0,200})/dgms,
  },
  {
    what: 'an AWS access key id',
    pattern: /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/dg,
    isSecret: (id) => !id.endsWith('EXAMPLE'),
  },
  { what: 'a Google API key', pattern: /\bAIza[\w-]{35}(?![\w-])/dg },
  { what: 'a signed web token', pattern: /(?<![\w-])eyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000}/dg },
  { what: 'a literal password', pattern: quoted(PASSWORD_NAME), isSecret: isLiteral },
  { what: 'a literal password', pattern: bare(PASSWORD_NAME), isSecret: isLiteral, files: CONFIG_FILE },
  { what: 'a literal password', pattern: bare(PASSWORD_NAME), isSecret: isLiteralWithDigit, files: PROSE },
  { what: 'a literal password', pattern: quoted(PASSWORD_NAME, PHRASE), isSecret: isPassphrase },
  ...OTHER_PASSWORD_PATTERNS.map((pattern) => ({ what: 'a literal password', pattern, isSecret: isLiteralWithDigit })),
  { what: 'a bearer token', pattern: /\bBearer (?<value>[\w.~+/-]{24,500})/dg, isSecret: isLiteralToken },
  { what: 'an API key', pattern: /(?<![\w-])sk-(?=[\w-]{0,99}[A-Z])[\w-]{32,300}/dg, isSecret: isLiteralToken },
  { what: 'a literal token or key', pattern: quoted(TOKEN_NAME), isSecret: isLiteralToken },
  { what: 'a literal token or key', pattern: bare(TOKEN_NAME), isSecret: isLiteralToken, files: CONFIG_FILE },
];

/** `.env`, `.env.local` and `prod.env`, but not a template such as `.env.example`. */
export function isEnvFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return (
    /^\.env\.|\.env$/i.test(name) && !/(?:^|\.)(?:example|sample|template|dist|defaults|schema)(?:\.|$)/i.test(name)
  );
}
