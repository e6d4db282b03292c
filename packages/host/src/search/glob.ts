import { isAbsolute, relative, resolve } from 'node:path';
import { ToolError } from '@helve/core';

/** Globs are matched here, because a file that fits ripgrep's own `--glob` is searched even if it is ignored. */
interface GlobFilter {
  /** Takes a path from the searched folder. */
  matches(path: string): boolean;
  /** Flags that spare ripgrep work, and never lose a match. */
  depthFlags: string[];
  nameFlags: string[];
}

const MAX_GLOB_LENGTH = 4096;
/** Each further star in one name multiplies the time that a near miss takes to reject. */
const MAX_STARS_IN_A_NAME = 6;
const WILDCARD = /[*?[{]/;
/** A last segment that ripgrep and picomatch read alike. */
const PLAIN_NAME = /^[\w.-]*\*?[\w.-]*(\{[\w.-]+(,[\w.-]+)+\})?$/;

export const leavesFolder = (glob: string): boolean => isAbsolute(glob) || glob.split('/').includes('..');

/** Restates a glob that is absolute or climbs, from `folder` if it stays inside, else from its own fixed start. */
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
      `The glob is too complex. Keep it within ${MAX_GLOB_LENGTH} characters, and ${MAX_STARS_IN_A_NAME} stars a name.`,
    );
  }
  const { default: picomatch } = await import('picomatch/posix.js');
  const globs = splitList(text);
  const wanted = globs.filter((glob) => !glob.startsWith('!')).map(anchor);
  const unwanted = globs.filter((glob) => glob.startsWith('!')).map((glob) => anchor(glob.slice(1)));
  const matcher = (patterns: string[]): ((path: string) => boolean) =>
    picomatch(patterns.map(literalParentheses), { dot: true, flags: 's', posix: true, nonegate: true });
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

/** Models write `*.js,*.ts` and `*.ts !*.d.ts`. A name with a space or a comma in it stays whole. */
function splitList(text: string): string[] {
  const parts = text.split(/[\s,]+(?![^{]*\})/);
  return parts.every((part) => part.includes('*')) ? parts : [text];
}

/** As in .gitignore, only a slash before the end ties a glob to the folder. */
function anchor(glob: string): string {
  const tied = glob.slice(0, -1).includes('/') ? glob.replace(/^(\.\/)+/, '') : `**/${glob}`;
  return tied === '' || tied.endsWith('/') ? `${tied}**` : tied;
}

/** `app/(shop)/*.tsx` names a folder; picomatch would read a group. `@(a|b)` and its kin are left as they are. */
function literalParentheses(glob: string): string {
  return glob.replace(/(?<![@+!?*\\])\(([^()]*)\)/g, '[(]$1[)]');
}
