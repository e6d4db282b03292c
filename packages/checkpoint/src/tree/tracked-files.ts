import { listTrackedFilesSync, type ProgramSearch, type Repository } from '@helve/system';
import { statsOf } from '../observe.ts';
import { toFsPath } from '../paths.ts';
import { hasStamp, NO_STAMP, type Stamp } from './stamp.ts';

const NUL = 0;

/** The paths that a repository tracks. Git is run only once the answer matters. */
export class TrackedFiles {
  readonly #repository: Repository;
  readonly #gitSearch: ProgramSearch;
  #indexStamp = NO_STAMP;
  #tracked: Buffer | undefined;

  constructor(repository: Repository, gitSearch: ProgramSearch) {
    this.#repository = repository;
    this.#gitSearch = gitSearch;
  }

  /** Whether the set of tracked paths has changed since it was last listed. */
  hasChanged(): boolean {
    const known = this.#tracked;
    return known !== undefined && !hasStamp(this.#indexStamp, this.#stampNow()) && !known.equals(this.#list());
  }

  isEmpty(): boolean {
    return (this.#tracked ?? this.#list()).length === 0;
  }

  /** The path is relative to the top of the repository. A folder's path must end in a slash. */
  tracks(path: string): boolean {
    const paths = this.#tracked ?? this.#list();
    if (path === '') return paths.length > 0;
    const wanted = Buffer.from(toFsPath(path.endsWith('/') ? path : `${path}\0`));
    // This is a binary search in git's sorted output. As strings, the list would take several times the memory.
    for (let low = 0, high = paths.length; low < high; ) {
      const middle = (low + high) >> 1;
      const start = middle === 0 ? 0 : paths.lastIndexOf(NUL, middle - 1) + 1;
      const order = Buffer.compare(wanted, paths.subarray(start, start + wanted.length));
      if (order === 0) return true;
      if (order < 0) high = start;
      else low = paths.indexOf(NUL, start) + 1;
    }
    return false;
  }

  #list(): Buffer {
    this.#indexStamp = this.#stampNow();
    this.#tracked = listTrackedFilesSync(this.#repository.top, this.#gitSearch) ?? Buffer.alloc(0);
    return this.#tracked;
  }

  #stampNow(): Stamp {
    const stats = statsOf(`${this.#repository.gitDir}/index`);
    return typeof stats === 'string' ? NO_STAMP : stats;
  }
}
