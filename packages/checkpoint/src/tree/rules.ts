import { existsSync } from 'node:fs';
import { findRepositoryTop, type ProgramSearch, repositoryAt } from '@helve/system';
import ignore, { type Ignore } from 'ignore';
import { parentOf, withSlash } from '../names.ts';
import { smallText, TrackedFiles } from './repository.ts';

/** Ignored even where no file says so, unless git tracks them: they are large, and can be made again. */
const ALWAYS = 'node_modules/\n.venv/\n__pycache__/';

/** The ignore rules that hold in a folder. It is the same object for as long as they stay the same. */
export interface Rules {
  /** Where the patterns count from, with a slash at the end. */
  root: string;
  patterns: Ignore;
  tracked?: TrackedFiles;
  gitSearch: ProgramSearch;
  /** What it was made from. */
  outer?: Rules;
  text: string;
}

const newPatterns = (): Ignore => ignore({ ignoreCase: false, allowRelativePaths: true });

/** `has` tells whether the folder holds a name. `known` is what this gave for the folder last time. */
export function rulesIn(folder: string, has: (name: string) => boolean, outer: Rules, known?: Rules): Rules {
  const own = has('.gitignore') ? smallText(`${folder}/.gitignore`) : '';
  const repository = has('.git') && repositoryAt(folder);
  if (repository) {
    const { gitSearch } = outer;
    const root = withSlash(folder);
    const tracked = (known?.root === root && known.tracked) || new TrackedFiles(repository, gitSearch);
    const text = [ALWAYS, smallText(`${repository.commonDir}/info/exclude`), own].join('\n');
    if (known?.tracked === tracked && known.text === text && !tracked.hasChanged()) return known;
    return { root, patterns: newPatterns().add(text), tracked, gitSearch, text };
  }
  if (!own) return outer;
  if (known?.outer === outer && known.text === own) return known;
  const from = withSlash(folder).slice(outer.root.length);
  const rebased = own.split(/\r?\n/).map((pattern) => rebase(pattern, from));
  return { ...outer, patterns: newPatterns().add(outer.patterns).add(rebased), outer, text: own };
}

/** Gives a function for the rules that a repository around the workspace brings into it. */
export function rulesAround(workspace: string, gitSearch: ProgramSearch): () => Rules {
  const bare: Rules = { root: withSlash(workspace), patterns: newPatterns().add(ALWAYS), gitSearch, text: ALWAYS };
  const known = new Map<string, Rules>();
  const rulesFrom = (top: string, folder: string): Rules => {
    const has = (name: string): boolean => existsSync(withSlash(folder) + name);
    const rules = rulesIn(folder, has, folder === top ? bare : rulesFrom(top, parentOf(folder)), known.get(folder));
    known.set(folder, rules);
    return rules;
  };

  return () => {
    const top = findRepositoryTop(workspace) ?? workspace;
    const rules = top === workspace ? undefined : rulesFrom(top, parentOf(workspace));
    // A repository that ignores the whole workspace, such as one of dotfiles, has no say in it.
    return rules && !rules.patterns.ignores(bare.root.slice(rules.root.length)) ? rules : bare;
  };
}

/** Use one for a folder and drop it: the library remembers every path that it was asked about. */
export function ignoreTest({ root, patterns, tracked }: Rules): (path: string, isFolder: boolean) => boolean {
  const fresh = newPatterns().add(patterns);
  return (path, isFolder) => {
    const inner = path.slice(root.length) + (isFolder ? '/' : '');
    return fresh.ignores(inner) && !tracked?.tracks(inner);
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
