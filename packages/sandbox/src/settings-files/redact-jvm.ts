// Removes the secrets from Maven's and Gradle's settings. Builds define settings of their own in these files, and fail
// if one is missing. So every setting is kept, and a value is replaced if its name suggests a secret.

const SECRET_NAME = /pass(word|wd|phrase)?(?![a-z])|pwd|token|secret|^master$|cred|auth(?!or(?!iz))|key(?![a-z])/;
const URL_CREDENTIALS = /(?<=:\/\/)[^\s/<]*@/g;
/** A value that is a switch, or that only refers to a variable. */
const HARMLESS_VALUE = /^\s*(true|false|\$\{[\w.]+\})?\s*$/;

/** Captures the name and the text of an element that has no children. */
const XML_VALUE = /<([\w.-]+)((?:\s[^<>]*)?)(?<!\/)>((?:[^<]|<!\[CDATA\[[\s\S]*?\]\]>)*)<\/\1\s*>/g;
/** Captures the key with its separator, and the value with the lines that a backslash joins to it. */
const PROPERTY = /^([ \t]*(?:\\.|[^\s=:\\])+[ \t]*[=:]?[ \t]*)((?:\\\r?\n|.)*)/gm;

/** `signingKey`, `SIGNING_KEY` and `signing.key` all have the word "key". */
const isSecret = (name: string, value: string): boolean =>
  SECRET_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, '.').toLowerCase()) && !HARMLESS_VALUE.test(value);

export const redactMavenXml = (text: string): string =>
  text
    .replace(/<!--[\s\S]*?-->/g, '')
    .replace(URL_CREDENTIALS, '')
    .replace(XML_VALUE, (element, name, attributes, value) => {
      // A `value` is that of an HTTP header, which is how some registries take a token, unless it activates a profile.
      const isHeader = name === 'value' && /\w{16}|^\s*(Bearer|Basic) /.test(value);
      return isHeader || isSecret(name, value) ? `<${name}${attributes}>REDACTED</${name}>` : element;
    });

export const redactProperties = (text: string): string =>
  text
    .replace(/^[ \t]*[#!].*\r?\n?/gm, '')
    .replace(URL_CREDENTIALS, '')
    .replace(PROPERTY, (line, key, value) => (isSecret(key, value) ? `${key}REDACTED` : line))
    .replace(/(-D[\w.]+=)(\S+)/g, (option, key, value) => (isSecret(key, value) ? `${key}REDACTED` : option));
