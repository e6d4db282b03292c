import { existsSync } from 'node:fs';
import { findRepositoryTop, type ProgramSearch, repositoryAt } from '@helve/system';
import ignore, { type Ignore } from 'ignore';
import { parentOf, withTrailingSlash } from '../paths.ts';
import { readIgnoreFile } from './ignore-file.ts';
import { TrackedFiles } from './tracked-files.ts';

/** The ignore rules that apply in a folder. The same object is reused until the rules change. */
export interface IgnoreRules {
  /** The folder that the patterns are relative to, with a trailing slash. */
  root: string;
  patterns: Ignore;
  tracked?: TrackedFiles;
  gitSearch: ProgramSearch;
  /** The inherited rules and the text that `patterns` was built from, kept to detect changes. */
  outer?: IgnoreRules;
  text: string;
}

const newPatterns = (): Ignore => ignore({ ignoreCase: false, allowRelativePaths: true });

/** `has` tells whether the folder contains a name. `known` is the previous result for the same folder. */
export function rulesIn(
  folder: string,
  has: (name: string) => boolean,
  outer: IgnoreRules,
  known?: IgnoreRules,
): IgnoreRules {
  const own = has('.gitignore') ? readIgnoreFile(`${folder}/.gitignore`) : '';
  const repository = has('.git') && repositoryAt(folder);
  if (repository) {
    const { gitSearch } = outer;
    const root = withTrailingSlash(folder);
    const tracked = (known?.root === root && known.tracked) || new TrackedFiles(repository, gitSearch);
    const text = [readIgnoreFile(`${repository.commonDir}/info/exclude`), own].join('\n');
    if (known?.tracked === tracked && known.text === text && !tracked.hasChanged()) return known;
    return { root, patterns: newPatterns().add(text), tracked, gitSearch, text };
  }
  if (!own) return outer;
  if (known?.outer === outer && known.text === own) return known;
  const from = withTrailingSlash(folder).slice(outer.root.length);
  const rebased = own.split(/\r?\n/).map((pattern) => rebase(pattern, from));
  return { ...outer, patterns: newPatterns().add(outer.patterns).add(rebased), outer, text: own };
}

/** Returns a function that reads the rules that the workspace inherits from a repository around it. */
export function inheritedRules(workspace: string, gitSearch: ProgramSearch): () => IgnoreRules {
  const defaults: IgnoreRules = {
    root: withTrailingSlash(workspace),
    patterns: newPatterns(),
    gitSearch,
    text: '',
  };
  const known = new Map<string, IgnoreRules>();
  const rulesFrom = (top: string, folder: string): IgnoreRules => {
    const has = (name: string): boolean => existsSync(withTrailingSlash(folder) + name);
    const rules = rulesIn(folder, has, folder === top ? defaults : rulesFrom(top, parentOf(folder)), known.get(folder));
    known.set(folder, rules);
    return rules;
  };

  return () => {
    const top = findRepositoryTop(workspace) ?? workspace;
    const rules = top === workspace ? undefined : rulesFrom(top, parentOf(workspace));
    // The rules of a repository that ignores the whole workspace, such as a dotfiles repository, are not applied.
    return rules && !rules.patterns.ignores(defaults.root.slice(rules.root.length)) ? rules : defaults;
  };
}

/** Create one for each folder and then discard it, because the library caches every path that it has tested. */
export function createIgnoreTest({
  root,
  patterns,
  tracked,
}: IgnoreRules): (path: string, isFolder: boolean) => boolean {
  const fresh = newPatterns().add(patterns);
  return (path, isFolder) => {
    const inner = path.slice(root.length) + (isFolder ? '/' : '');
    return fresh.ignores(inner) && !tracked?.tracks(inner);
  };
}

export const hasTrackedFiles = (rules: IgnoreRules | undefined, folder: string): boolean =>
  rules?.tracked?.tracks(`${folder}/`.slice(rules.root.length)) ?? false;

/** Rewrites a line of the ignore file in folder `from` so that it is relative to the root. */
function rebase(line: string, from: string): string {
  if (!from || !line.trim() || line.startsWith('#')) return line;
  const sign = line.startsWith('!') ? '!' : '';
  const pattern = line.slice(sign.length);
  const isAnchored = pattern.trimEnd().slice(0, -1).includes('/');
  return `${sign}/${from.replace(/[\\*?[\]]/g, '\\$&')}${isAnchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
}
