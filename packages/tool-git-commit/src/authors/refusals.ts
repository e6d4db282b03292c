import { type LineRange, quoteIfUnprintable, ToolError } from '@helve/core';
import { isBlob } from '../git/blobs.ts';
import type { Git } from '../git/git.ts';
import { fromRaw, type RawPath } from '../git/paths.ts';
import { redact } from '../secrets/redact.ts';
import { isEnvFile } from '../secrets/rules.ts';
import { formatList, formatPaths } from '../utils.ts';
import type { AttributedFile } from './attribute.ts';

/** How much of the files a refusal quotes. */
const EXCERPT = { files: 10, places: 5, lines: 4, characters: 120 };

const REASONS = {
  uncertain: 'it changed while another command or a job was running, so its author is not certain',
  unrecorded: 'its changes were not recorded, as for a very large file',
};

export const mixedError = (files: readonly AttributedFile[]): ToolError =>
  new ToolError(
    [
      "These files hold both this conversation's changes and someone else's, so nothing was committed:",
      formatPaths(files),
      'Call again with a scope:',
      '  "mine" commits only this conversation\'s changes to the paths in files. The other lines stay as they are.',
      '  "all" commits the files whole. Use it only if the user wants the other lines committed too.',
    ].join('\n'),
  );

export const stagedConflictError = (path: RawPath): ToolError =>
  new ToolError(
    `Someone else has staged a change to the lines of ${quoteIfUnprintable(fromRaw(path))} that this conversation changed, and the commit would overwrite it. Nothing was committed. Leave the file out, or ask the user.`,
  );

export async function inseparableError(git: Git, files: readonly AttributedFile[]): Promise<ToolError> {
  const places: string[] = [];
  for (const [index, file] of files.entries()) places.push(await describePlace(git, file, index < EXCERPT.files));
  return new ToolError(
    [
      "This conversation's changes cannot be separated from someone else's, so nothing was committed:",
      formatList(places),
      'Leave these files out, or ask the user whether to commit them whole, with scope "all".',
    ].join('\n'),
  );
}

async function describePlace(git: Git, { path, whole, own }: AttributedFile, isQuoted: boolean): Promise<string> {
  const name = quoteIfUnprintable(fromRaw(path));
  if (own?.kind !== 'inseparable') return `${name}: ${REASONS[own?.kind === 'uncertain' ? 'uncertain' : 'unrecorded']}`;
  if (!isBlob(whole)) return `${name}: one deleted or renamed it, and the other changed it`;
  const text = isQuoted && !isEnvFile(path) ? await git.text(['cat-file', 'blob', whole.id]) : '';
  if (!own.lines.length || text.includes('\0')) return `${name}: both changed it`;

  const lines = text ? (await redact(text, { path, masks: new Map() })).split(/\r?\n/) : [];
  const excerpt = own.lines
    .slice(0, EXCERPT.places)
    .flatMap(({ start, count }) =>
      lines
        .slice(start - 1, start - 1 + Math.min(count, EXCERPT.lines))
        .map((line, at) => `    ${start + at}: ${line.slice(0, EXCERPT.characters)}`),
    );
  return [`${name}: both changed ${own.lines.map(describeRange).join(', ')}`, ...excerpt].join('\n');
}

function describeRange({ start, count }: LineRange): string {
  if (count === 0) return `what was before line ${start}`;
  return count === 1 ? `line ${start}` : `lines ${start}-${start + count - 1}`;
}
