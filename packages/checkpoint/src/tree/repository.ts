import { readFileSync } from 'node:fs';
import { listTrackedFilesSync, type ProgramSearch, type Repository } from '@helve/system';
import { MB } from '../limits.ts';
import { native } from '../names.ts';
import { statsOf } from '../observe.ts';
import { hasStamp, NO_STAMP, type Stamp } from './node.ts';

const NUL = 0;
const MAX_TEXT_BYTES = MB;

/** What a git repository tracks. Git is asked only once some path turns out to be ignored, and writes nothing. */
export class TrackedFiles {
  readonly #repository: Repository;
  readonly #gitSearch: ProgramSearch;
  #indexStamp = NO_STAMP;
  #tracked: Buffer | undefined;

  constructor(repository: Repository, gitSearch: ProgramSearch) {
    this.#repository = repository;
    this.#gitSearch = gitSearch;
  }

  /** Whether it now tracks other paths than when it last answered. */
  hasChanged(): boolean {
    const known = this.#tracked;
    return known !== undefined && !hasStamp(this.#indexStamp, this.#stampNow()) && !known.equals(this.#list());
  }

  /** Takes a file's path from the root, or a folder's with a slash at the end. */
  tracks(path: string): boolean {
    const paths = this.#tracked ?? this.#list();
    const wanted = Buffer.from(native(path.endsWith('/') ? path : `${path}\0`));
    // The list is sorted, and stays one buffer: as strings it would take several times the memory.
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

/** Empty unless the path is a regular file that can be read. Git follows no link to an ignore file either. */
export function smallText(path: string): string {
  const stats = statsOf(path);
  if (typeof stats === 'string' || !stats.isFile() || stats.size > MAX_TEXT_BYTES) return '';
  try {
    return readFileSync(native(path), 'utf8').replace(/^\uFEFF/, '');
  } catch {
    return '';
  }
}
