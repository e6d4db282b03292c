import { quoteIfUnprintable } from '@helve/core';
import { decodeText, detectEncoding, isBinary } from '@helve/system';
import { stateBefore } from './authorship/reverse.ts';
import { type Change, netChanges } from './change.ts';
import { MB } from './limits.ts';
import { type PathState, UNRECORDED_REASONS } from './state.ts';
import { readBytes } from './store/pack.ts';

const MAX_FILE_BYTES = 2 * MB;
const MAX_DIFF_LENGTH = 4 * MB;
/** The time to compare two files grows with the square of this number. */
const MAX_CHANGED_LINES = 4000;

/** A patch in git's format that lists each path once. Someone else's changes between two calls are omitted. */
export async function unifiedDiff(changes: readonly Change[]): Promise<string> {
  const files = netChanges(changes).sort((a, b) => (a.path < b.path ? -1 : 1));
  let diff = '';
  for (const [index, file] of files.entries()) {
    if (diff.length > MAX_DIFF_LENGTH) return `${diff}[${files.length - index} more changes are omitted]\n`;
    const { state, isClean } = stateBefore(file.runs);
    // If someone edited the same lines in between, one comparison would include their edit. So each part has its hunks.
    const [first = '', ...later] = await Promise.all((isClean ? [{ ...file, before: state }] : file.runs).map(diffOf));
    diff += first + later.map((part) => /^@@.*/ms.exec(part)?.[0] ?? '').join('');
  }
  return diff;
}

/** Why the two versions cannot be compared, if they cannot. */
export function whyNotShown({ before, after }: Change): string | undefined {
  if (!after) return 'the call was interrupted';
  const unrecorded = [before, after].find((state) => state.kind === 'unrecorded');
  if (unrecorded) return UNRECORDED_REASONS[unrecorded.why];
  const isLarge = [before, after].some((state) => state.kind === 'file' && state.size > MAX_FILE_BYTES);
  return isLarge ? 'too large to compare' : undefined;
}

async function diffOf(change: Change): Promise<string> {
  const { path, before, after } = change;
  const [oldName, newName] = [quoteIfUnprintable(`a/${path}`), quoteIfUnprintable(`b/${path}`)];
  const title = `diff --git ${oldName} ${newName}\n`;
  const reason = whyNotShown(change);
  if (!after || before.kind === 'unrecorded' || after.kind === 'unrecorded') return `${title}[not shown: ${reason}]\n`;

  const [oldMode, newMode] = [gitMode(before), gitMode(after)];
  if (!oldMode && !newMode) return '';
  const header = title + modeLines(oldMode, newMode);
  if (before.kind === 'file' && after.kind === 'file' && before.hash === after.hash) return header;

  const [oldLabel, newLabel] = [oldMode ? oldName : '/dev/null', newMode ? newName : '/dev/null'];
  if (reason) return `${header}[not shown: ${reason}]\n`;
  const [oldBytes, newBytes] = [bytesOf(before), bytesOf(after)];
  if (isBinary(oldBytes) || isBinary(newBytes)) return `${header}Binary files ${oldLabel} and ${newLabel} differ\n`;
  if (oldBytes.equals(newBytes)) return header;
  const [oldText, newText] = decodeVersions(oldBytes, newBytes);
  if (oldText === newText)
    return `${header}[not shown: only the encoding, the byte order mark or invalid bytes differ]\n`;

  const { createTwoFilesPatch, OMIT_HEADERS } = await import('diff');
  const options = { context: 3, headerOptions: OMIT_HEADERS, maxEditLength: MAX_CHANGED_LINES };
  const hunks = createTwoFilesPatch('', '', oldText, newText, undefined, undefined, options);
  if (hunks === undefined) return `${header}[not shown: more than ${MAX_CHANGED_LINES} lines differ]\n`;
  return `${header}--- ${oldLabel}\n+++ ${newLabel}\n${hunks}`;
}

export function gitMode(state: PathState): string | undefined {
  if (state.kind === 'link') return '120000';
  return state.kind === 'file' ? (0o100000 | state.mode).toString(8) : undefined;
}

function modeLines(oldMode: string | undefined, newMode: string | undefined): string {
  if (!oldMode) return `new file mode ${newMode}\n`;
  if (!newMode) return `deleted file mode ${oldMode}\n`;
  return oldMode === newMode ? '' : `old mode ${oldMode}\nnew mode ${newMode}\n`;
}

/** Two guesses could differ and make unchanged lines look changed, so two legacy versions share one encoding. */
export function decodeVersions(before: Buffer, after: Buffer): [string, string] {
  const [oldEncoding, newEncoding] = [detectEncoding(before).name, detectEncoding(after).name];
  const areBothLegacy = !oldEncoding.startsWith('UTF') && !newEncoding.startsWith('UTF');
  return [decodeText(before, oldEncoding), decodeText(after, areBothLegacy ? oldEncoding : newEncoding)];
}

export function bytesOf(state: PathState): Buffer {
  if (state.kind === 'link') return Buffer.from(state.target);
  return state.kind === 'file' ? readBytes(state) : Buffer.alloc(0);
}
