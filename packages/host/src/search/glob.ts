import { isAbsolute, relative, resolve } from 'node:path';
import { ToolError } from '@helve/core';

/** Globs are matched here, because ripgrep searches a file that matches its `--glob` even if the file is ignored. */
interface GlobFilter {
  /** The path is relative to the searched folder. */
  matches(path: string): boolean;
  /** Flags that reduce ripgrep's work without excluding any match. */
  depthFlags: string[];
  nameFlags: string[];
}

const MAX_GLOB_LENGTH = 4096;
/** Each additional star in a name multiplies the time needed to reject a path that almost matches. */
const MAX_STARS_IN_A_NAME = 6;
const WILDCARD = /[*?[{]/;
/** A final path segment that ripgrep and picomatch interpret in the same way. */
const PLAIN_NAME = /^[\w.-]*\*?[\w.-]*(\{[\w.-]+(,[\w.-]+)+\})?$/;

export const leavesFolder = (glob: string): boolean => isAbsolute(glob) || glob.split('/').includes('..');

/**
 * Rewrites a glob that is absolute or contains `..`. The result is relative to `folder` if it stays inside that folder,
 * and otherwise to the part of the glob before its first wildcard.
 */
export function rebase(folder: string, glob: string): { folder: string; glob: string } {
  const whole = resolve(folder, glob);
  const inside = relative(folder, whole);
  if (!leavesFolder(inside)) return { folder, glob: `./${inside || '**'}` };
  const segments = whole.split('/');
  const fixed = segments.findIndex((segment, index) => WILDCARD.test(segment) || index === segments.length - 1);
  return { folder: segments.slice(0, fixed).join('/') || '/', glob: `./${segments.slice(fixed).join('/')}` };
}

export async function compileGlob(text: string): Promise<GlobFilter> {
  const starsInName = (name: string): number => name.match(/\*+/g)?.length ?? 0;
  if (text.length > MAX_GLOB_LENGTH || text.split(/[/,\s]/).some((name) => starsInName(name) > MAX_STARS_IN_A_NAME)) {
    throw new ToolError(
      `The glob is too complex. Keep it within ${MAX_GLOB_LENGTH} characters, and ${MAX_STARS_IN_A_NAME} stars in each name.`,
    );
  }
  const { default: picomatch } = await import('picomatch/posix.js');
  const globs = splitList(text);
  const wanted = globs.filter((glob) => !glob.startsWith('!')).map(anchor);
  const unwanted = globs.filter((glob) => glob.startsWith('!')).map((glob) => anchor(glob.slice(1)));
  const matcher = (patterns: string[]): ((path: string) => boolean) =>
    picomatch(patterns.map(escapeParentheses), { dot: true, flags: 's', posix: true, nonegate: true });
  const isWanted = matcher(wanted.length ? wanted : ['**']);
  const isUnwanted = matcher(unwanted.flatMap((glob) => [glob, `${glob}/**`]));

  const names = wanted.map((glob) => glob.slice(glob.lastIndexOf('/') + 1));
  const hasPlainNames = names.length > 0 && names.every((name) => PLAIN_NAME.test(name));
  const isShallow = wanted.length > 0 && !wanted.some((glob) => glob.includes('**'));
  return {
    matches: (path) => isWanted(path) && !isUnwanted(path),
    depthFlags: isShallow ? [`--max-depth=${Math.max(...wanted.map((glob) => glob.split('/').length))}`] : [],
    nameFlags: hasPlainNames ? [...names.map((name) => `--type-add=glob:${name}`), '--type=glob'] : [],
  };
}

/** Splits lists such as `*.js,*.ts` and `*.ts !*.d.ts`. A name that contains a space or a comma is not split. */
function splitList(text: string): string[] {
  const parts = text.split(/[\s,]+(?![^{]*\})/);
  return parts.every((part) => part.includes('*')) ? parts : [text];
}

/** As in .gitignore, a glob matches at any depth unless it has a slash before its last character. */
function anchor(glob: string): string {
  const anchored = glob.slice(0, -1).includes('/') ? glob.replace(/^(\.\/)+/, '') : `**/${glob}`;
  return anchored === '' || anchored.endsWith('/') ? `${anchored}**` : anchored;
}

/**
 * Escapes the parentheses in `app/(shop)/*.tsx`, which picomatch would read as a group. Extended globs such as `@(a|b)`
 * are unchanged.
 */
function escapeParentheses(glob: string): string {
  return glob.replace(/(?<![@+!?*\\])\(([^()]*)\)/g, '[(]$1[)]');
}
