import ignore from 'ignore';
import { nameOf } from '../paths.ts';

export const wordsOf = (command: string): Set<string> => new Set(command.split(/[\s;&|<>()'"`=/,{}]+/));

/** Returns a test of whether a command names a path: by its name, by a pattern, or by a folder that contains it. */
export function createNameTest(command: string): (path: string) => boolean {
  const words = wordsOf(command);
  const patterns = [...words].filter((word) => /^[\w.*?-]*[*?][\w.*?-]*$/.test(word) && /\w/.test(word));
  const matcher =
    patterns.length > 0 ? ignore({ ignoreCase: false, allowRelativePaths: true }).add(patterns) : undefined;
  // `src` and `src/*` name all that is in the folder, but `src/a.ts` does not.
  const folders = new Set(command.split(/[\s;&|<>()'"`=]+/).map((word) => nameOf(word.replace(/[/*]+$/, ''))));
  return (path) => {
    const name = nameOf(path);
    if (words.has(name) || matcher?.ignores(name) || (name.includes(' ') && command.includes(name))) return true;
    return path.split('/').some((folder) => folder !== '' && folders.has(folder));
  };
}
