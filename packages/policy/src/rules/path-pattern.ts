import { join, relative, resolve } from 'node:path';
import { isWithin } from '@helve/core/guard';
import ignore, { type Ignore } from 'ignore';
import type { BaseFolders } from '../paths/locations.ts';

/** The inside of a `Read(...)` or `Edit(...)` rule: a gitignore pattern that is relative to a folder. */
export interface PathPattern {
  /** The folder or file that the wildcard-free start of the pattern names. */
  root: string;
  /** Whether the pattern matches everything under `root`, so that no scan is needed to find its matches. */
  matchesAllOfRoot: boolean;
  /** The pattern has no folder part, like `*.pem`. */
  matchesAtAnyDepth: boolean;
  /** How many levels under `root` a match can start. */
  depth: number;
  /** Example paths that match, made by filling in the wildcards. They show whether the rule names secrets. */
  samples: string[];
  matches(path: string): boolean;
}

const WILDCARD = /[*?[\\]/;

/**
 * `restricts` is true for deny and ask rules. Those ignore case, follow a symbolic link at their root, and match a
 * plain file name in any folder. Allow rules do none of this.
 */
export function compilePathPattern(
  specifier: string,
  restricts: boolean,
  baseFolders: BaseFolders,
  realPath: (path: string) => string,
): PathPattern {
  const [base, rest] = splitBase(specifier, baseFolders);
  const segments = rest.split('/').filter(Boolean);
  const matchesAtAnyDepth =
    rest === specifier && !rest.startsWith('..') && (segments.length === 1 || segments[0] === '**');
  const firstWild = matchesAtAnyDepth ? 0 : segments.findIndex((segment) => WILDCARD.test(segment));
  const fixed = firstWild < 0 ? segments : segments.slice(0, firstWild);
  const glob = segments.slice(fixed.length).join('/');
  const written = resolve(base, ...fixed);
  // A symbolic link inside the project must not extend an allow rule to the link's target.
  const root = restricts || !isWithin(written, baseFolders.workspace) ? realPath(written) : written;
  const matchesAllOfRoot = glob === '' || glob === '**' || glob === '.';
  const roots = matchesAtAnyDepth && restricts && !matchesAllOfRoot ? [root, '/'] : [root, written];
  const fold = (path: string): string => (restricts ? path.toLowerCase() : path);
  let matcher: Ignore | undefined;

  return {
    root,
    matchesAllOfRoot,
    matchesAtAnyDepth,
    depth: matchesAtAnyDepth || glob.includes('**') ? Infinity : segments.length - fixed.length,
    samples: ['', 'x'].map((filler) => join(root, glob.replace(/\*+/g, filler).replaceAll('\\', ''))),
    matches(path) {
      const from = roots.find((each) => isWithin(fold(path), fold(each)));
      if (from === undefined || matchesAllOfRoot) return from !== undefined;
      matcher ??= ignore({ ignorecase: restricts, allowRelativePaths: true }).add(
        matchesAtAnyDepth ? `**/${glob}` : `/${glob}`,
      );
      const inner = path.slice(from.length).replace(/^\//, '');
      return inner !== '' && matcher.ignores(inner);
    },
  };
}

function splitBase(specifier: string, { workspace, home }: BaseFolders): [base: string, rest: string] {
  if (specifier.startsWith('//')) return ['/', specifier.slice(2)];
  if (/^~(\/|$)/.test(specifier)) return [home, specifier.slice(1)];
  return [workspace, specifier.replace(/^\.?\//, '')];
}

/** The pattern that matches only this path. */
export function pathPatternFor(path: string, { workspace, home }: BaseFolders): string {
  const escapeWildcards = (text: string): string => text.replace(/[*?[\]\\]| $/g, '\\$&');
  if (isWithin(path, workspace)) return `/${escapeWildcards(relative(workspace, path))}`;
  return isWithin(path, home) ? `~/${escapeWildcards(relative(home, path))}` : `/${escapeWildcards(path)}`;
}
