import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Repository } from '@helve/system';
import { STAND_IN_NOTE } from '../hints.ts';
import { lstatOf } from '../paths.ts';

/** `source` is to be mounted over `target`. */
export interface Cover {
  source: string;
  target: string;
}

/** An entry of git's index. */
export interface Tracked {
  name: string;
  mode: string;
  size: number;
  /** When it was last modified, in seconds. */
  time: number;
}

export interface Hidden {
  path: string;
  /** The same, from the top of the working tree. */
  name: string;
  /** The tracked files at or under it. */
  files: Tracked[];
}

/** Past this, a stand-in is a hole that takes no space. */
const MOST_PADDING = 4096;
const [LINK, SUBMODULE, EXECUTABLE] = ['120000', '160000', '100755'];

const ATTRIBUTES = 'filter=helve-hidden -text -ident !working-tree-encoding';
/** HEAD answers when the command has just dropped the entry, as in `git rm -r --cached . && git add .`. */
const FILTER = `
[filter "helve-hidden"]
  clean = git cat-file blob :0:%f 2>/dev/null || git cat-file blob HEAD:%f
  smudge = cat
  required
`;

/** The filter costs git a process for each file. With more than this, git is told to go by size and time alone. */
const MOST_FILTERED = 200;
const BY_SIZE_AND_TIME = '[core]\n  checkStat = minimal\n  trustctime = false\n';

/** Reads what `git ls-files -z --stage --debug` prints. */
export function parseIndex(listing: string, { top, gitDir }: Repository): Tracked[] {
  const writtenMs = lstatOf(`${gitDir}/index`)?.mtimeMs ?? 0;
  const entries = listing.matchAll(/(\d{6}) \w+ \d\t([^\0]*)\0[^\0]*?mtime: (\d+)[^\0]*?size: (\d+)/g);
  const byName = new Map<string, Tracked>();
  for (const [, mode = '', name = '', time, size] of entries) {
    const real = lstatOf(join(top, name));
    byName.set(name, {
      name,
      mode,
      // A size of 0 means that git has yet to look. It will store the stand-in's, which must then suit the real file.
      size: Number(size) || (real?.size ?? 0),
      // A file that has changed since gets a time that is not its own, so that git outside looks at it again.
      time: real && real.mtimeMs < writtenMs ? Number(time) : 1,
    });
  }
  return [...byName.values()];
}

/** Builds at `source` a file or a tree that git takes for the hidden one, though it holds none of its content. */
export function makeStandIn(source: string, { path, name, files }: Hidden): Cover {
  for (const file of files) {
    const below = file.name.slice(name.length);
    const standIn = source + below;
    fs.mkdirSync(file.mode === SUBMODULE ? standIn : dirname(standIn), { recursive: true });
    if (file.mode === SUBMODULE) continue;
    if (file.mode === LINK && below && lstatOf(path + below)?.isSymbolicLink()) {
      fs.symlinkSync(fs.readlinkSync(path + below), standIn);
      continue;
    }
    const text = `${STAND_IN_NOTE.padEnd(Math.min(file.size, MOST_PADDING) - 1)}\n`;
    fs.writeFileSync(standIn, text, { mode: file.mode === EXECUTABLE ? 0o755 : 0o644 });
    fs.truncateSync(standIn, file.size);
    fs.utimesSync(standIn, file.time, file.time);
  }
  return { source, target: path };
}

/** Copies git's `info` folder and config into `folder`, with the additions that make it overlook what is hidden. */
export function coverGitFiles(folder: string, commonDir: string, hidden: Hidden[]): Cover[] {
  const [info, config] = ['info', 'config'].map((name) => ({
    source: join(folder, name),
    target: join(commonDir, name),
  })) as [Cover, Cover];
  fs.mkdirSync(info.source);
  for (const entry of fs.readdirSync(info.target, { withFileTypes: true })) {
    // A link is left out: it could lead to a hidden file.
    if (entry.isFile()) fs.writeFileSync(join(info.source, entry.name), fs.readFileSync(join(info.target, entry.name)));
  }
  const append = (name: string, lines: string[]): void =>
    fs.appendFileSync(join(info.source, name), `\n${lines.join('\n')}\n`);
  const untracked = hidden.filter(({ files }) => files.length === 0);
  append(
    'exclude',
    untracked.map(({ name }) => patternOf(name)),
  );
  // An untracked path gets the filter too, which then fails: `git add -f` must not store a mask.
  const patterns = hidden.flatMap(({ name }) => [patternOf(name), `${patternOf(name)}/**`]);
  append(
    'attributes',
    patterns.map((pattern) => `"${pattern.replace(/["\\]/g, '\\$&')}" ${ATTRIBUTES}`),
  );
  const settings = FILTER + (hidden.flatMap(({ files }) => files).length > MOST_FILTERED ? BY_SIZE_AND_TIME : '');
  fs.writeFileSync(config.source, Buffer.concat([fs.readFileSync(config.target), Buffer.from(settings)]));
  return [info, config];
}

const patternOf = (name: string): string => `/${name.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}`;
