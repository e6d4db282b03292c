import fs from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { askGit } from '../git.ts';

const CACHE_MS = 5000;
/** Outside a repository, only this many paths are listed. Deeper paths still complete one folder at a time. */
const MAX_WALKED = 5000;
const SKIPPED_FOLDER = /(^|\/)(\.[^/]+|node_modules)\/$/;

/** Finds the paths that an `@` word could mean. The project is listed on first use, never at start-up. */
export class PathIndex {
  readonly #workspace: string;
  readonly #onListed: () => void;
  #files: string[] = [];
  #listedAt = Number.NEGATIVE_INFINITY;

  constructor(workspace: string, onListed: () => void) {
    this.#workspace = workspace;
    this.#onListed = onListed;
  }

  /**
   * Returns prefix matches in the named folder, followed by fuzzy matches from the whole project. Folders end in `/`.
   */
  find(query: string, limit: number): string[] {
    void this.#list();
    const lowered = query.toLowerCase();
    const folder = query.slice(0, query.lastIndexOf('/') + 1);
    const near = this.#entries(folder).filter(
      (path) => path.toLowerCase().startsWith(lowered) && (query !== folder || path[folder.length] !== '.'),
    );
    const anywhere = query === folder && near.length > 0 ? [] : rank(this.#files, lowered, limit);
    return [...new Set([...near, ...anywhere])].slice(0, limit);
  }

  async #list(): Promise<void> {
    if (performance.now() - this.#listedAt < CACHE_MS) return;
    this.#listedAt = performance.now();
    const listed = await askGit(['ls-files', '-z', '--cached', '--others', '--exclude-standard'], this.#workspace);
    this.#files = listed?.split('\0').filter(Boolean) ?? this.#walk();
    this.#onListed();
  }

  #walk(): string[] {
    const paths = this.#entries('');
    for (const path of paths) {
      if (paths.length > MAX_WALKED) break;
      if (path.endsWith('/') && !SKIPPED_FOLDER.test(path)) paths.push(...this.#entries(path).slice(0, MAX_WALKED));
    }
    return paths.filter((path) => !path.endsWith('/'));
  }

  #entries(folder: string): string[] {
    try {
      return fs
        .readdirSync(resolve(this.#workspace, folder.replace(/^~\//, `${homedir()}/`)), { withFileTypes: true })
        .map((entry) => folder + entry.name + (entry.isDirectory() ? '/' : ''))
        .sort();
    } catch {
      return [];
    }
  }
}

/** Ranks by where the query matches: the start of the file name, inside the name, in the path, or as a subsequence. */
function rank(paths: readonly string[], query: string, limit: number): string[] {
  const tiers: string[][] = [[], [], [], []];
  for (const path of paths) {
    const lowered = path.toLowerCase();
    if (!isSubsequence(lowered, query)) continue;
    const inName = lowered.slice(lowered.lastIndexOf('/') + 1).indexOf(query);
    tiers[inName >= 0 ? Math.min(inName, 1) : lowered.includes(query) ? 2 : 3]?.push(path);
  }
  return tiers.flatMap((tier) => tier.sort((a, b) => a.length - b.length).slice(0, limit));
}

function isSubsequence(text: string, letters: string): boolean {
  let from = 0;
  for (const letter of letters) {
    from = text.indexOf(letter, from) + 1;
    if (from === 0) return false;
  }
  return true;
}
