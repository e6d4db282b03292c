import { readFileSync } from 'node:fs';
import { attempt } from '@helve/system';
import { statsOf } from '../observe.ts';
import { toFsPath } from '../paths.ts';
import { ABSENT, type PathState } from '../state.ts';

/** Also the name under which the file's invalid lines are listed, so that they are removed like an unwanted ref. */
export const PACKED_REFS = 'packed-refs';

const PACKED_REF = /^([0-9a-f]{40}|[0-9a-f]{64}) (refs(?:\/[^\0- ./][^\0- /]*)+)\n$/;
const HEADER_OR_PEELED = /^(# pack-refs with:[ \w-]*|\^[0-9a-f]{40}|\^[0-9a-f]{64})\n$/;

export const isObjectId = (value: string): boolean => /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(value);

export const isValidRef = (value: string): boolean => isObjectId(value) || /^ref: refs\/[^\0- ]+$/.test(value);

export const refState = (value: string | undefined): PathState =>
  value === undefined ? ABSENT : { kind: 'link', target: value };

export const refValue = (state: PathState): string | undefined => (state.kind === 'link' ? state.target : undefined);

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Stands for the text of a packed-refs file that cannot be read. */
export const UNREADABLE_TEXT = '?';

export const readPackedRefs = (gitDir: string): string =>
  statsOf(`${gitDir}/${PACKED_REFS}`) === 'absent' ? '' : (readText(`${gitDir}/${PACKED_REFS}`) ?? UNREADABLE_TEXT);

export function parsePackedRefs(text: string): Map<string, string> {
  const refs = new Map<string, string>();
  for (const line of linesOf(text)) {
    const [, value, name] = PACKED_REF.exec(line) ?? [];
    if (name && value) refs.set(name, value);
    else if (!HEADER_OR_PEELED.test(line)) refs.set(PACKED_REFS, 'invalid');
  }
  return refs;
}

/** The text of packed-refs without those refs, and without invalid lines. */
export function withoutPackedRefs(text: string, names: ReadonlySet<string>): string {
  let isKept = false;
  return linesOf(text)
    .filter((line, index) => {
      // A peeled value belongs to the ref on the line above it.
      if (HEADER_OR_PEELED.test(line)) return line.startsWith('#') ? index === 0 : isKept;
      const name = PACKED_REF.exec(line)?.[2];
      isKept = name !== undefined && !names.has(name);
      return isKept;
    })
    .join('');
}

/** Only a regular file is read, because reading a pipe would block. */
export function readText(path: string): string | undefined {
  const stats = statsOf(path);
  return typeof stats === 'object' && stats.isFile() ? attempt(() => readFileSync(toFsPath(path), 'utf8')) : undefined;
}

/** Returns a reader of the current values of a git folder's refs. It works in a repository that git cannot open. */
export function createRefReader(gitDir: string): (name: string) => string | undefined {
  const packed = parsePackedRefs(readPackedRefs(gitDir));
  return (name) => (name === PACKED_REFS ? undefined : readText(`${gitDir}/${name}`)?.trim()) ?? packed.get(name);
}

export const shortName = (ref: string): string => ref.replace(/^refs\/((heads|remotes|tags)\/)?/, '');
