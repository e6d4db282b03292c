// A file name that is not UTF-8 is represented with each non-ASCII byte as a lone surrogate, which no valid name
// contains. Bun's node:path replaces lone surrogates, so workspace paths are joined and split here instead.
import { isUtf8 } from 'node:buffer';
import { readdirSync, readlinkSync } from 'node:fs';

const ESCAPE = 0xdc00;

/** Converts a path to the form that node:fs needs: its original bytes if it is not UTF-8. */
export function toFsPath(path: string): string | Buffer {
  if (path.isWellFormed()) return path;
  const bytesOf = (character: string): Buffer =>
    character.isWellFormed() ? Buffer.from(character) : Buffer.of(character.charCodeAt(0) - ESCAPE);
  return Buffer.concat(Array.from(path, bytesOf));
}

export const withTrailingSlash = (folder: string): string => (folder.endsWith('/') ? folder : `${folder}/`);

/** Like `dirname`. The parent of a single relative name is ".". */
export function parentOf(path: string): string {
  const slash = path.lastIndexOf('/');
  return slash < 0 ? '.' : path.slice(0, slash || 1);
}

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export function listNames(folder: string): string[] {
  const names = readdirSync(toFsPath(folder));
  if (!names.some((name) => name.includes('\uFFFD'))) return names;
  return readdirSync(toFsPath(folder), { encoding: 'buffer' }).map(decode);
}

export const linkTarget = (path: string): string => decode(readlinkSync(toFsPath(path), { encoding: 'buffer' }));

function decode(bytes: Uint8Array): string {
  if (isUtf8(bytes)) return Buffer.from(bytes).toString();
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : ESCAPE + byte)));
}
