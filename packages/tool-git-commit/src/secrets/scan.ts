import { isBlob, measure, readBlobs } from '../git/blobs.ts';
import { type Change, diffTrees } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import type { Version } from '../git/index-file.ts';
import { fromRaw, narrowTo } from '../git/paths.ts';
import type { Finding, Operation, Request } from '../types.ts';
import { detect } from './detect.ts';
import { MASK, type Masks } from './redact.ts';
import { isEnvFile } from './rules.ts';

interface Subject extends Pick<Request, 'message' | 'settings'> {
  tree: string;
  changes: readonly Change[];
  /** A merge's other parent. What comes from there is in the history already. */
  merged?: string;
  operation?: Operation;
}

/** A secret, and the whole lines that it touches. */
interface Sighting extends Finding {
  lines: string[];
  /** Where it starts in the first of them. */
  column: number;
}

/**
 * Finds what should not be committed. `git`'s index must hold `tree`.
 *
 * It reads whole blobs, not a diff: no attribute or diff driver can hide a line, and a key is recognised even if only
 * its middle changed. A secret counts if it touches a line that the file did not have before.
 */
export async function scanCommit(git: Git, subject: Subject): Promise<{ findings: Finding[]; masks: Masks }> {
  const files = await filesToScan(git, subject);
  const versions = files.flatMap(({ after, earlier }) => [after, ...earlier]);
  const [sizeOf, ignored] = await Promise.all([measure(git, versions), findIgnored(git, files)]);
  const isReadable = (version: Version): boolean => sizeOf(version) <= subject.settings.maxFileBytes;
  const blobOf = (version: Version): { id: string; size: number } => ({ id: version.id, size: sizeOf(version) });

  const findings: Finding[] = (await sight(subject.message)).map(({ line, what }) => ({ line, what }));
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
    const text = textOf(content);
    const sightings = await sight(text, fromRaw(path));
    // `git add` takes a conflict for resolved, whatever the file holds.
    const markers = subject.operation ? conflictMarkers(text) : [];
    if (!sightings.length && !markers.length) continue;
    const oldLines = new Set<string>();
    for await (const [, old] of readBlobs(git, earlier.filter(isReadable).map(blobOf))) {
      for (const line of textOf(old).split('\n')) oldLines.add(line.trim());
    }
    const marker = markers.find((each) => !oldLines.has(each.text));
    if (marker) findings.push({ path: fromRaw(path), line: marker.line, what: 'the marker of an unresolved conflict' });
    for (const { lines, column, ...finding } of sightings) {
      for (const [index, line] of lines.entries()) masks.set(line, line.slice(0, index ? 0 : column) + MASK);
      if (lines.some((line) => !oldLines.has(line.trim()))) findings.push({ path: fromRaw(path), ...finding });
    }
  }
  return { findings, masks };
}

/** The files that the commit brings, each with the versions of it that the commit's parents have. */
async function filesToScan(git: Git, { changes, tree, merged }: Subject): Promise<(Change & { earlier: Version[] })[]> {
  const sinceMerged = merged ? await diffTrees(git, merged, tree) : [];
  const theirs = new Map(sinceMerged.map(({ path, before }) => [path, before]));
  return changes
    .filter(({ path, after }) => isBlob(after) && (!merged || theirs.has(path)))
    .map((change) => ({ ...change, earlier: [change.before, theirs.get(change.path) ?? []].flat().filter(isBlob) }));
}

/** A file that is tracked already was let in on purpose, so only new ones count. */
async function findIgnored(git: Git, files: readonly Change[]): Promise<Set<string>> {
  const added = new Set(files.flatMap(({ status, path }) => (status === 'added' ? [path] : [])));
  if (!added.size) return added;
  const flags = ['-z', '--cached', '--ignored', '--exclude-standard'];
  return new Set(
    (await git.records(['ls-files', ...flags, ...narrowTo([...added])])).filter((path) => added.has(path)),
  );
}

/** Without its zero bytes, UTF-16 reads like any other text. Binary files are scanned too. */
const textOf = (content: Buffer): string => content.toString().replaceAll('\0', '');

function conflictMarkers(text: string): { text: string; line: number }[] {
  if (!text.includes('<<<<<<< ') && !text.includes('>>>>>>> ')) return [];
  return text
    .split('\n')
    .flatMap((each, at) => (/^(<{7}|>{7}) /.test(each) ? { text: each.trim(), line: at + 1 } : []));
}

async function sight(text: string, path?: string): Promise<Sighting[]> {
  let [line, lineStart] = [1, 0];
  return (await detect(text, path)).map(({ what, start, end }) => {
    for (let at = text.indexOf('\n', lineStart); at >= 0 && at < start; at = text.indexOf('\n', lineStart)) {
      [line, lineStart] = [line + 1, at + 1];
    }
    return { what, line, lines: text.slice(lineStart, end).split('\n'), column: start - lineStart };
  });
}
