import { readFileSync } from 'node:fs';
import { MB } from '../limits.ts';
import { statsOf } from '../observe.ts';
import { toFsPath } from '../paths.ts';

const MAX_TEXT_BYTES = MB;

/** Returns an empty string unless the path is a readable regular file. Like git, it does not follow a link. */
export function readIgnoreFile(path: string): string {
  const stats = statsOf(path);
  if (typeof stats === 'string' || !stats.isFile() || stats.size > MAX_TEXT_BYTES) return '';
  try {
    return readFileSync(toFsPath(path), 'utf8').replace(/^\uFEFF/, '');
  } catch {
    return '';
  }
}
