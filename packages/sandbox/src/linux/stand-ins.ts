import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Repository } from '@helve/system';
import { lstatOf } from '../paths.ts';
import { STAND_IN_NOTE } from '../symptoms.ts';

/** A file or folder, `source`, to mount over `target`. */
export interface BindMount {
  source: string;
  target: string;
}

/** An entry of git's index. */
export interface IndexEntry {
  name: string;
  mode: string;
  size: number;
  /** The modification time, in seconds. */
  time: number;
}

export interface HiddenPath {
  path: string;
  /** The path relative to the top of the working tree. */
  name: string;
  /** The tracked files at or under it. */
  files: IndexEntry[];
}

/** A stand-in is padded with spaces up to this size. The rest is a sparse hole that takes no disk space. */
const MAX_PADDING = 4096;
const [LINK, SUBMODULE, EXECUTABLE] = ['120000', '160000', '100755'];

const ATTRIBUTES = 'filter=helve-hidden -text -ident !working-tree-encoding';
/** The filter falls back to HEAD when the index entry was just removed, as in `git rm -r --cached . && git add .`. */
const FILTER = `
[filter "helve-hidden"]
  clean = git cat-file blob :0:%f 2>/dev/null || git cat-file blob HEAD:%f
  smudge = cat
  required
`;

/** Git starts the filter once per file. With more files than this, git is told to compare only size and time. */
const MAX_FILTERED_FILES = 200;
const BY_SIZE_AND_TIME = '[core]\n  checkStat = minimal\n  trustctime = false\n';

/** Parses the output of `git ls-files -z --stage --debug`. */
export function parseIndex(listing: string, { top, gitDir }: Repository): IndexEntry[] {
  const writtenMs = lstatOf(`${gitDir}/index`)?.mtimeMs ?? 0;
  const entries = listing.matchAll(/(\d{6}) \w+ \d\t([^\0]*)\0[^\0]*?mtime: (\d+)[^\0]*?size: (\d+)/g);
  const byName = new Map<string, IndexEntry>();
  for (const [, mode = '', name = '', time, size] of entries) {
    const real = lstatOf(join(top, name));
    byName.set(name, {
      name,
      mode,
      // A size of 0 means that git has not checked the file yet. It will store the stand-in's size, so that must match
      // the real file's.
      size: Number(size) || (real?.size ?? 0),
      // A file that changed after the index was written gets a false time, so that git checks it again outside the
      // sandbox.
      time: real && real.mtimeMs < writtenMs ? Number(time) : 1,
    });
  }
  return [...byName.values()];
}

/** Creates a file or folder at `source` that git considers unchanged, but that has none of the hidden content. */
export function makeStandIn(source: string, { path, name, files }: HiddenPath): BindMount {
  for (const file of files) {
    const below = file.name.slice(name.length);
    const standIn = source + below;
    fs.mkdirSync(file.mode === SUBMODULE ? standIn : dirname(standIn), { recursive: true });
    if (file.mode === SUBMODULE) continue;
    if (file.mode === LINK && below && lstatOf(path + below)?.isSymbolicLink()) {
      fs.symlinkSync(fs.readlinkSync(path + below), standIn);
      continue;
    }
    const text = `${STAND_IN_NOTE.padEnd(Math.min(file.size, MAX_PADDING) - 1)}\n`;
    fs.writeFileSync(standIn, text, { mode: file.mode === EXECUTABLE ? 0o755 : 0o644 });
    fs.truncateSync(standIn, file.size);
    fs.utimesSync(standIn, file.time, file.time);
  }
  return { source, target: path };
}

/** Copies git's `info` folder and config into `folder`, and adds the settings that make git skip the hidden paths. */
export function overrideGitFiles(folder: string, commonDir: string, hidden: HiddenPath[]): BindMount[] {
  const [info, config] = ['info', 'config'].map((name) => ({
    source: join(folder, name),
    target: join(commonDir, name),
  })) as [BindMount, BindMount];
  fs.mkdirSync(info.source);
  for (const entry of fs.readdirSync(info.target, { withFileTypes: true })) {
    // Symbolic links are skipped, because one could point to a hidden file.
    if (entry.isFile()) fs.writeFileSync(join(info.source, entry.name), fs.readFileSync(join(info.target, entry.name)));
  }
  const append = (name: string, lines: string[]): void =>
    fs.appendFileSync(join(info.source, name), `\n${lines.join('\n')}\n`);
  const untracked = hidden.filter(({ files }) => files.length === 0);
  append(
    'exclude',
    untracked.map(({ name }) => patternOf(name)),
  );
  // An untracked path also gets the filter, which fails for it, so that `git add -f` cannot store a mask.
  const patterns = hidden.flatMap(({ name }) => [patternOf(name), `${patternOf(name)}/**`]);
  append(
    'attributes',
    patterns.map((pattern) => `"${pattern.replace(/["\\]/g, '\\$&')}" ${ATTRIBUTES}`),
  );
  const settings = FILTER + (hidden.flatMap(({ files }) => files).length > MAX_FILTERED_FILES ? BY_SIZE_AND_TIME : '');
  fs.writeFileSync(config.source, Buffer.concat([fs.readFileSync(config.target), Buffer.from(settings)]));
  return [info, config];
}

const patternOf = (name: string): string => `/${name.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}`;
