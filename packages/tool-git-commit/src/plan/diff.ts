import { DIFF_LIMIT } from '../constants.ts';
import { readBlobSizes } from '../git/blobs.ts';
import { pathsOf, type TreeChange } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import { fromRaw } from '../git/paths.ts';
import { type Masks, redact } from '../secrets/redact.ts';
import { isEnvFile } from '../secrets/rules.ts';
import { batches } from '../utils.ts';

export interface PreviewDiff {
  text: string;
  isComplete: boolean;
}

interface DiffInput {
  base: string;
  tree: string;
  changes: readonly TreeChange[];
  masks: Masks;
}

/** Returns the diff for the preview, with secrets masked. `diff-tree` ignores the settings that restyle `git diff`. */
export async function readDiff(git: Git, { base, tree, changes, masks }: DiffInput): Promise<PreviewDiff> {
  const candidates = changes.filter((change) => !pathsOf(change).some(isEnvFile)).slice(0, DIFF_LIMIT.files);
  const versions = candidates.flatMap(({ before, after }) => [before, after]);
  const sizeOf = await readBlobSizes(git, versions);
  const weigh = ({ before, after, lines }: TreeChange): number => (lines ? sizeOf(before) + sizeOf(after) : 0);
  const small = candidates.filter(({ before, after }) => sizeOf(before) + sizeOf(after) <= DIFF_LIMIT.fileBytes);
  const [shown = []] = batches(small, weigh, DIFF_LIMIT.totalBytes);
  if (!shown.length) return { text: '', isComplete: !changes.length };

  const hasAll = shown.length === changes.length;
  const paths = hasAll ? [] : shown.flatMap(pathsOf).map(fromRaw);
  const whole = await git.text(['diff-tree', '-r', '-p', '-M', '--ignore-submodules=none', base, tree, '--', ...paths]);
  const fits = whole.length <= DIFF_LIMIT.characters;
  const text = fits ? whole : whole.slice(0, whole.lastIndexOf('\n', DIFF_LIMIT.characters));
  return { text: await redactByFile(text, masks), isComplete: hasAll && fits };
}

/** The secret rules depend on the file type, so each file's section is masked separately. Its first line ends in the path. */
async function redactByFile(diff: string, masks: Masks): Promise<string> {
  let safe = '';
  for (const section of diff.split(/(?<=\n)(?=diff --git )/)) {
    safe += await redact(section, { path: section.slice(0, section.indexOf('\n')), masks });
  }
  return safe;
}
