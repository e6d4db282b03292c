// A name that is not UTF-8 is held with each high byte as a lone surrogate, which no real name can contain.
// Bun's node:path replaces those, so paths in the workspace are joined and split here.
import { isUtf8 } from 'node:buffer';
import { readdirSync, readlinkSync } from 'node:fs';

const ESCAPE = 0xdc00;

/** The form that the file system takes. */
export function native(path: string): string | Buffer {
  if (path.isWellFormed()) return path;
  const bytesOf = (character: string): Buffer =>
    character.isWellFormed() ? Buffer.from(character) : Buffer.of(character.charCodeAt(0) - ESCAPE);
  return Buffer.concat(Array.from(path, bytesOf));
}

export const withSlash = (folder: string): string => (folder.endsWith('/') ? folder : `${folder}/`);

/** The parent of a relative path's first name is ".". */
export function parentOf(path: string): string {
  const slash = path.lastIndexOf('/');
  return slash < 0 ? '.' : path.slice(0, slash || 1);
}

export function namesIn(folder: string): string[] {
  const names = readdirSync(native(folder));
  if (!names.some((name) => name.includes('\uFFFD'))) return names;
  return readdirSync(native(folder), { encoding: 'buffer' }).map(decode);
}

export const linkTarget = (path: string): string => decode(readlinkSync(native(path), { encoding: 'buffer' }));

function decode(bytes: Uint8Array): string {
  if (isUtf8(bytes)) return Buffer.from(bytes).toString();
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : ESCAPE + byte)));
}
