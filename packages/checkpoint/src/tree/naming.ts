// Helve cannot see who wrote a file, so a command's text is the only evidence of which changes are its own.
import ignore from 'ignore';
import { nameOf } from '../paths.ts';

/** In `npm test` and `cargo build`, the second word is a task, although a folder may have the same name. */
const TASK = /\b(npm|pnpm|yarn|bun|deno|cargo|go|make|just|dotnet|mvn|gradlew?|mix|swift)( run)? [\w:-]+(?![\w./:-])/g;

/** A longer word is data, such as Base64, and not a path. */
const MAX_DEPTH = 32;

/** The parts of a command line that hold the files it writes. */
const OUTPUTS = [
  /(?:>[>|]?|\s-[oO]\s|\s--out[\w-]*[= ]|\bof=)\s*("[^"]*"|'[^']*'|[^\s;&|<>()]+)/g,
  /\b(?:tee|touch|truncate|rm|mv|gzip|gunzip|sed\s+-\w*i\S*|perl\s+-\w*i\S*)\s((?:"[^"]*"|'[^']*'|[^;&|<>\n])*)/g,
  /\bcp\s[^;&|<>\n]*\s([^\s;&|<>()]+)/g,
];

/** Returns a test of whether a command names a path: by its name, by a pattern, or by a folder that contains it. */
export function createNameTest(command: string): (path: string) => boolean {
  // `src` and `src/*` name all that is in the folder, but `src/a.ts` does not.
  const words = command
    .replace(TASK, '')
    .split(/[\s;&|<>()'"`=,{}]+/)
    .map((word) => word.replace(/^(\.*\/)+|(\/\**)+$/g, ''));
  const patterns = words.map(nameOf).filter((name) => /^[\w.*?-]+$/.test(name) && /[*?]/.test(name) && /\w/.test(name));
  const matcher = ignore({ ignoreCase: false, allowRelativePaths: true }).add(patterns);
  // The working folder is not known, so a word may start below the workspace or above it.
  const whole = new Set(words);
  const endings = new Set(words.flatMap((word) => endingsOf(word.split('/', MAX_DEPTH))));
  return (path) => {
    const name = nameOf(path);
    if (matcher.ignores(name) || (name.includes(' ') && command.includes(name))) return true;
    const names = path.split('/').filter(Boolean);
    return names.some((_, index) => {
      const start = names.slice(0, index + 1);
      return endings.has(start.join('/')) || endingsOf(start).some((ending) => whole.has(ending));
    });
  };
}

/** Like `createNameTest`, for only the paths that the command says it writes. `node server.js` writes none. */
export function createOutputTest(command: string): (path: string) => boolean {
  const outputs = OUTPUTS.flatMap((pattern) => Array.from(command.matchAll(pattern), ([, words]) => words));
  return createNameTest(outputs.join(' '));
}

const endingsOf = (names: readonly string[]): string[] => names.map((_, index) => names.slice(index).join('/'));
