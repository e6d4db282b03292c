import { join, relative, resolve } from 'node:path';
import { isWithin } from '@helve/core';
import ignore, { type Ignore } from 'ignore';
import type { Places } from '../paths/places.ts';

/** The inside of a `Read(...)` or `Edit(...)` rule: a gitignore pattern that counts from a folder. */
export interface PathPattern {
  /** The folder or file that the wildcard-free start of the pattern names. */
  root: string;
  /** Whether it matches all of `root`, so that no walk is needed to find what it names. */
  isWhole: boolean;
  /** It is a bare name, which matches at any depth. */
  floats: boolean;
  /** How many levels under `root` a match can start. */
  depth: number;
  /** Paths that it is about, with the wildcards filled in. */
  samples: string[];
  matches(path: string): boolean;
}

const WILDCARD = /[*?[\\]/;

/**
 * A pattern that restricts is read widely: it ignores case, follows a link at its root, and matches a bare name in
 * any folder. One that allows is read narrowly.
 */
export function compilePathPattern(
  specifier: string,
  restricts: boolean,
  places: Places,
  realPath: (path: string) => string,
): PathPattern {
  const [base, rest] = splitBase(specifier, places);
  const segments = rest.split('/').filter(Boolean);
  const floats = rest === specifier && !rest.startsWith('..') && (segments.length === 1 || segments[0] === '**');
  const firstWild = floats ? 0 : segments.findIndex((segment) => WILDCARD.test(segment));
  const fixed = firstWild < 0 ? segments : segments.slice(0, firstWild);
  const glob = segments.slice(fixed.length).join('/');
  const written = resolve(base, ...fixed);
  // A link inside the project must not stretch an allow rule to wherever it points.
  const root = restricts || !isWithin(written, places.workspace) ? realPath(written) : written;
  const isWhole = glob === '' || glob === '**' || glob === '.';
  const roots = floats && restricts && !isWhole ? [root, '/'] : [root, written];
  const fold = (path: string): string => (restricts ? path.toLowerCase() : path);
  let matcher: Ignore | undefined;

  return {
    root,
    isWhole,
    floats,
    depth: floats || glob.includes('**') ? Infinity : segments.length - fixed.length,
    samples: ['', 'x'].map((filler) => join(root, glob.replace(/\*+/g, filler).replaceAll('\\', ''))),
    matches(path) {
      const from = roots.find((each) => isWithin(fold(path), fold(each)));
      if (from === undefined || isWhole) return from !== undefined;
      matcher ??= ignore({ ignorecase: restricts, allowRelativePaths: true }).add(floats ? `**/${glob}` : `/${glob}`);
      const inner = path.slice(from.length).replace(/^\//, '');
      return inner !== '' && matcher.ignores(inner);
    },
  };
}

function splitBase(specifier: string, { workspace, home }: Places): [base: string, rest: string] {
  if (specifier.startsWith('//')) return ['/', specifier.slice(2)];
  if (/^~(\/|$)/.test(specifier)) return [home, specifier.slice(1)];
  return [workspace, specifier.replace(/^\.?\//, '')];
}

/** The pattern that names this path and nothing beside it. */
export function pathPatternFor(path: string, { workspace, home }: Places): string {
  const literal = (text: string): string => text.replace(/[*?[\]\\]| $/g, '\\$&');
  if (isWithin(path, workspace)) return `/${literal(relative(workspace, path))}`;
  return isWithin(path, home) ? `~/${literal(relative(home, path))}` : `/${literal(path)}`;
}
