import { existsSync } from 'node:fs';
import ignore, { type Ignore } from 'ignore';
import { parentOf, withSlash } from '../names.ts';
import { Repository, smallText } from './repository.ts';

/** Ignored even where no file says so, unless git tracks them: they are large, and can be made again. */
const ALWAYS = 'node_modules/\n.venv/\n__pycache__/';

/** The ignore rules that hold in a folder. It is the same object for as long as they stay the same. */
export interface Rules {
  /** Where the patterns count from, with a slash at the end. */
  root: string;
  patterns: Ignore;
  repository?: Repository;
  /** What it was made from. */
  outer?: Rules;
  text: string;
}

const newPatterns = (): Ignore => ignore({ ignoreCase: false, allowRelativePaths: true });

/** `has` tells whether the folder holds a name. `known` is what this gave for the folder last time. */
export function rulesIn(folder: string, has: (name: string) => boolean, outer: Rules, known?: Rules): Rules {
  const own = has('.gitignore') ? smallText(`${folder}/.gitignore`) : '';
  if (has('.git')) {
    const root = withSlash(folder);
    const repository = (known?.root === root && known.repository) || new Repository(folder);
    const text = [ALWAYS, repository.excludes(), own].join('\n');
    if (known?.repository === repository && known.text === text && !repository.hasChanged()) return known;
    return { root, patterns: newPatterns().add(text), repository, text };
  }
  if (!own) return outer;
  if (known?.outer === outer && known.text === own) return known;
  const from = withSlash(folder).slice(outer.root.length);
  const rebased = own.split(/\r?\n/).map((pattern) => rebase(pattern, from));
  return { ...outer, patterns: newPatterns().add(outer.patterns).add(rebased), outer, text: own };
}

/** Gives a function for the rules that a repository around the workspace brings into it. */
export function rulesAround(workspace: string): () => Rules {
  const bare: Rules = { root: withSlash(workspace), patterns: newPatterns().add(ALWAYS), text: ALWAYS };
  const known = new Map<string, Rules>();
  const inside = (folder: string): Rules | undefined => {
    const has = (name: string): boolean => existsSync(withSlash(folder) + name);
    const outer = has('.git') ? bare : above(folder);
    const rules = outer && rulesIn(folder, has, outer, known.get(folder));
    if (rules) known.set(folder, rules);
    return rules;
  };
  const above = (folder: string): Rules | undefined => (folder === '/' ? undefined : inside(parentOf(folder)));

  return () => {
    const rules = existsSync(`${workspace}/.git`) ? undefined : above(workspace);
    // A repository that ignores the whole workspace, such as one of dotfiles, has no say in it.
    return rules && !rules.patterns.ignores(bare.root.slice(rules.root.length)) ? rules : bare;
  };
}

/** Use one for a folder and drop it: the library remembers every path that it was asked about. */
export function ignoreTest({ root, patterns, repository }: Rules): (path: string, isFolder: boolean) => boolean {
  const fresh = newPatterns().add(patterns);
  return (path, isFolder) => {
    const inner = path.slice(root.length) + (isFolder ? '/' : '');
    return fresh.ignores(inner) && !repository?.tracks(inner);
  };
}

/** Restates a line of the ignore file in folder `from`, so that it counts from the root. */
function rebase(line: string, from: string): string {
  if (!from || !line.trim() || line.startsWith('#')) return line;
  const sign = line.startsWith('!') ? '!' : '';
  const pattern = line.slice(sign.length);
  const isTied = pattern.trimEnd().slice(0, -1).includes('/');
  return `${sign}/${from.replace(/[\\*?[\]]/g, '\\$&')}${isTied ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
}
