import { isBlob, readBlobSizes, readBlobs } from '../git/blobs.ts';
import { diffTrees, type TreeChange } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import type { BlobVersion } from '../git/index-file.ts';
import { fromRaw, pathspecArguments } from '../git/paths.ts';
import type { CommitRequest, Finding, Operation } from '../types.ts';
import { findSecrets } from './detect.ts';
import { MASK, type Masks } from './redact.ts';
import { isEnvFile } from './rules.ts';

interface ScanInput extends Pick<CommitRequest, 'message' | 'settings'> {
  tree: string;
  changes: readonly TreeChange[];
  /** The other parent of a merge. Content that comes from it is already in the history. */
  merged?: string;
  operation?: Operation;
}

/** A secret, and the whole lines that it touches. */
interface SecretLocation extends Finding {
  lines: string[];
  /** The secret's offset in the first of those lines. */
  column: number;
}

/**
 * Finds content that should not be committed. The index that `git` uses must contain `tree`.
 *
 * It reads whole blobs, not a diff: no attribute or diff driver can hide a line, and a key is recognised even if only
 * its middle changed. A secret is reported only if it is on a line that the file did not have before.
 */
export async function scanCommit(git: Git, input: ScanInput): Promise<{ findings: Finding[]; masks: Masks }> {
  const files = await filesToScan(git, input);
  const versions = files.flatMap(({ after, earlier }) => [after, ...earlier]);
  const [sizeOf, ignored] = await Promise.all([readBlobSizes(git, versions), findIgnored(git, files)]);
  const isReadable = (version: BlobVersion): boolean => sizeOf(version) <= input.settings.maxFileBytes;
  const blobOf = (version: BlobVersion): { id: string; size: number } => ({ id: version.id, size: sizeOf(version) });

  const findings: Finding[] = (await locateSecrets(input.message)).map(({ line, what }) => ({ line, what }));
  for (const { path, after, status, lines } of files) {
    const report = (what: string): unknown => findings.push({ path: fromRaw(path), what });
    const onlyRemoves = status === 'modified' && lines?.added === 0;
    if (isEnvFile(path) && !onlyRemoves) report('an environment file');
    else if (ignored.has(path)) report('a file that git is told to ignore');
    else if (!isReadable(after)) report('too large to scan for secrets (gitCommit.maxFileBytes)');
  }

  const masks = new Map<string, string>();
  const blobs = files.filter(({ after }) => isReadable(after)).map((file) => ({ ...file, ...blobOf(file.after) }));
  for await (const [{ path, earlier }, content] of readBlobs(git, blobs)) {
    const text = searchableText(content);
    const locations = await locateSecrets(text, fromRaw(path));
    // `git add` marks a conflict as resolved even if the file still contains markers.
    const markers = input.operation ? conflictMarkers(text) : [];
    if (!locations.length && !markers.length) continue;
    const oldLines = new Set<string>();
    for await (const [, old] of readBlobs(git, earlier.filter(isReadable).map(blobOf))) {
      for (const line of searchableText(old).split('\n')) oldLines.add(line.trim());
    }
    const marker = markers.find((each) => !oldLines.has(each.text));
    if (marker) findings.push({ path: fromRaw(path), line: marker.line, what: 'the marker of an unresolved conflict' });
    for (const { lines, column, ...finding } of locations) {
      for (const [index, line] of lines.entries()) masks.set(line, line.slice(0, index ? 0 : column) + MASK);
      if (lines.some((line) => !oldLines.has(line.trim()))) findings.push({ path: fromRaw(path), ...finding });
    }
  }
  return { findings, masks };
}

/** Lists the files that the commit adds or changes, each with its versions in the parent commits. */
async function filesToScan(
  git: Git,
  { changes, tree, merged }: ScanInput,
): Promise<(TreeChange & { earlier: BlobVersion[] })[]> {
  const sinceMerged = merged ? await diffTrees(git, merged, tree) : [];
  const theirs = new Map(sinceMerged.map(({ path, before }) => [path, before]));
  return changes
    .filter(({ path, after }) => isBlob(after) && (!merged || theirs.has(path)))
    .map((change) => ({ ...change, earlier: [change.before, theirs.get(change.path) ?? []].flat().filter(isBlob) }));
}

/** Only new files are checked, because an ignored file that is already tracked was added on purpose. */
async function findIgnored(git: Git, files: readonly TreeChange[]): Promise<Set<string>> {
  const added = new Set(files.flatMap(({ status, path }) => (status === 'added' ? [path] : [])));
  if (!added.size) return added;
  const flags = ['-z', '--cached', '--ignored', '--exclude-standard'];
  return new Set(
    (await git.records(['ls-files', ...flags, ...pathspecArguments([...added])])).filter((path) => added.has(path)),
  );
}

/** Removing zero bytes exposes ASCII secrets in UTF-16 and in binary files, which decoding as one encoding would miss. */
const searchableText = (content: Buffer): string => content.toString().replaceAll('\0', '');

function conflictMarkers(text: string): { text: string; line: number }[] {
  if (!text.includes('<<<<<<< ') && !text.includes('>>>>>>> ')) return [];
  return text
    .split('\n')
    .flatMap((each, at) => (/^(<{7}|>{7}) /.test(each) ? { text: each.trim(), line: at + 1 } : []));
}

async function locateSecrets(text: string, path?: string): Promise<SecretLocation[]> {
  let [line, lineStart] = [1, 0];
  return (await findSecrets(text, path)).map(({ what, start, end }) => {
    for (let at = text.indexOf('\n', lineStart); at >= 0 && at < start; at = text.indexOf('\n', lineStart)) {
      [line, lineStart] = [line + 1, at + 1];
    }
    return { what, line, lines: text.slice(lineStart, end).split('\n'), column: start - lineStart };
  });
}
