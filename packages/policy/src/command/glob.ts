// Matches and expands globs. Quoted characters in a pattern are escaped with a backslash.
import type { Inspector } from '@helve/core/guard';

const MAX_MATCHES = 5000;
const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]]){0,100}\]|./gsu;

export const escapeGlob = (text: string): string => text.replace(/[\\*?[\]{},~]/g, '\\$&');
export const unescapeGlob = (pattern: string): string => pattern.replace(/\\(.)/gs, '$1');
export const isGlob = (pattern: string): boolean => /[*?]|\[.{1,100}\]/s.test(pattern.replace(/\\./gs, '_'));

/**
 * Builds a matcher for one file name. A named class such as `[[:upper:]]` matches any character, so it may match more
 * than bash does.
 */
export function nameMatcher(pattern: string): (name: string) => boolean {
  const tokens = (pattern.match(TOKEN) ?? []).map((token) => (token === '*' ? token : characterTest(token)));
  return (name) => {
    const characters = [...name];
    let resume: { token: number; character: number } | undefined;
    let at = 0;
    for (let index = 0; index < characters.length; ) {
      const token = tokens[at++];
      if (token === '*') resume = { token: at, character: index };
      else if (token?.(characters[index] ?? '')) index++;
      else if (resume) [at, index] = [resume.token, ++resume.character];
      else return false;
    }
    return tokens.slice(at).every((token) => token === '*');
  };
}

function characterTest(token: string): (character: string) => boolean {
  if (token === '?' || token.includes('[:')) return () => true;
  const [, negation, set] = /^\[([!^]?)(.+)\]$/s.exec(token) ?? [];
  if (set === undefined) return (character) => character === unescapeGlob(token);
  const ranges = [...set.matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
  return (character) => ranges.some(([, low = '', high = low]) => low <= character && character <= high) === !negation;
}

/** The paths that bash would put in the pattern's place, in order. Undefined if there are too many. */
export function expandGlob(pattern: string, cwd: string, inspector: Inspector): string[] | undefined {
  const absolute = (path: string): string => (path.startsWith('/') ? path : `${cwd}/${path}`);
  const segments = pattern.split('/');
  let paths = [''];
  for (const [index, segment] of segments.entries()) {
    const slash = index < segments.length - 1 ? '/' : '';
    if (!isGlob(segment)) {
      paths = paths.map((path) => path + unescapeGlob(segment) + slash);
      continue;
    }
    const matches = nameMatcher(segment);
    const next: string[] = [];
    for (const path of paths) {
      for (const { name, isFolder, isLink } of inspector.entries(absolute(path))) {
        const isVisible = !name.startsWith('.') || /^\\?\./.test(segment);
        if (isVisible && (!slash || isFolder || isLink) && matches(name)) next.push(path + name + slash);
      }
      if (next.length > MAX_MATCHES) return undefined;
    }
    paths = next;
  }
  return (isGlob(segments.at(-1) ?? '') ? paths : paths.filter((path) => inspector.kindOf(absolute(path)))).sort();
}
