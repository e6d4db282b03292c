import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { STAND_IN_NOTE } from '../hints.ts';
import { statOf } from '../look.ts';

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
}

export interface Hidden {
  path: string;
  /** The same, from the top of the working tree. */
  name: string;
  /** The tracked files at or under it. */
  files: Tracked[];
}

/** Past this, a stand-in is a hole that takes no space. */
const MOST_PADDING = 1 << 16;
const [LINK, SUBMODULE, EXECUTABLE] = ['120000', '160000', '100755'];

const ATTRIBUTES = 'filter=helve-hidden -text -ident !working-tree-encoding';
const FILTER = '\n[filter "helve-hidden"]\n\tclean = git cat-file blob :0:%f\n\tsmudge = cat\n\trequired\n';

/** Reads what `git ls-files -z --stage --debug` prints. */
export function parseIndex(listing: string, top: string): Tracked[] {
  const entries = listing.matchAll(/(\d{6}) \w+ \d\t([^\0]*)\0[^\0]*?size: (\d+)/g);
  const byName = new Map<string, Tracked>();
  for (const [, mode = '', name = '', size] of entries) {
    // A size of 0 means that git has yet to look. It will store the stand-in's, which must then suit the real file.
    byName.set(name, { name, mode, size: Number(size) || (statOf(join(top, name))?.size ?? 0) });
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
    if (file.mode === LINK && below && statOf(path + below)?.isSymbolicLink()) {
      fs.symlinkSync(fs.readlinkSync(path + below), standIn);
      continue;
    }
    const text = `${STAND_IN_NOTE.padEnd(Math.min(file.size, MOST_PADDING) - 1)}\n`;
    fs.writeFileSync(standIn, text, { mode: file.mode === EXECUTABLE ? 0o755 : 0o644 });
    fs.truncateSync(standIn, file.size);
    // Git does not trust the time of a file that is as new as its index.
    fs.utimesSync(standIn, 1, 1);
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
  append(
    'exclude',
    hidden.map(({ name }) => patternOf(name)),
  );

  const tracked = hidden.flatMap(({ files }) => files);
  if (tracked.length === 0) return [info];
  append(
    'attributes',
    tracked.map(({ name }) => `"${patternOf(name).replace(/["\\]/g, '\\$&')}" ${ATTRIBUTES}`),
  );
  fs.writeFileSync(config.source, Buffer.concat([fs.readFileSync(config.target), Buffer.from(FILTER)]));
  return [info, config];
}

const patternOf = (name: string): string => `/${name.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}`;
