import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { MB } from '../limits.ts';
import { native } from '../names.ts';
import { statsOf } from '../observe.ts';
import { hasStamp, NO_STAMP, type Stamp } from './node.ts';

const NUL = 0;
const GIT_TIME_LIMIT_MS = 10_000;
const MAX_TEXT_BYTES = MB;

/** What a git repository tracks. Git is asked only once some path turns out to be ignored, and writes nothing. */
export class Repository {
  readonly #root: string;
  readonly #gitFolder: string;
  #indexStamp = NO_STAMP;
  #tracked: Buffer | undefined;

  constructor(root: string) {
    this.#root = root;
    // In a submodule or a linked work tree, .git is a file that names the folder.
    const named = /^gitdir: (.*)/.exec(smallText(`${root}/.git`))?.[1];
    this.#gitFolder = named?.startsWith('/') ? named : `${root}/${named ?? '.git'}`;
  }

  excludes(): string {
    return smallText(`${this.#gitFolder}/info/exclude`);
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
    // A repository's own settings could name a program for fsmonitor.
    const { status, stdout } = spawnSync('git', ['-c', 'core.fsmonitor=false', 'ls-files', '-z'], {
      cwd: this.#root,
      env: { PATH: process.env.PATH, HOME: process.env.HOME, GIT_OPTIONAL_LOCKS: '0' },
      stdio: ['ignore', 'pipe', 'ignore'],
      timeout: GIT_TIME_LIMIT_MS,
      maxBuffer: 256 * MB,
    });
    this.#tracked = status === 0 ? stdout : Buffer.alloc(0);
    return this.#tracked;
  }

  #stampNow(): Stamp {
    const stats = statsOf(`${this.#gitFolder}/index`);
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
