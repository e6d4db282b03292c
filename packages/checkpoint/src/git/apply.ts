import * as fs from 'node:fs';
import { resolve } from 'node:path';
import { attempt, codeOf } from '@helve/system';
import { inheritOwner } from '../inherit-owner.ts';
import { readState, statsOf } from '../observe.ts';
import { parentOf, toFsPath } from '../paths.ts';
import { type FileState, isSameState } from '../state.ts';
import type { HistoryEntry } from '../store/entry.ts';
import { writeContent } from '../store/pack.ts';
import type { Store } from '../store/store.ts';
import { type GitChange, isSameGitState, roleOf } from './change.ts';
import { isLinked } from './contents.ts';
import { blockingParent, isFolder, pathIn } from './folders.ts';
import { createRefReader, PACKED_REFS, parsePackedRefs, readPackedRefs, refValue, withoutPackedRefs } from './refs.ts';

/** Throws if a git process, running or crashed, holds a lock on anything that the steps change. */
export function requireUnlocked(store: Store, steps: readonly GitChange[]): void {
  for (const { gitDir, path } of steps) {
    for (const name of [path, 'index', ...(roleOf(path) === 'ref' ? [PACKED_REFS] : [])]) {
      const lock = `${resolve(store.workspace, gitDir)}/${name}.lock`;
      if (typeof statsOf(lock) === 'object') throw lockError(lock);
    }
  }
}

/** Stores what the steps overwrite. A repair of damage is left out, so that a redo does not damage the repository again. */
export function saveGitForRedo(store: Store, record: HistoryEntry, steps: readonly GitChange[]): void {
  // An attempt that did not finish has saved its steps already.
  const known = new Map(record.gitChanges().map(({ gitDir, path, before }) => [`${gitDir}/${path}`, before]));
  const reversible = steps.filter(({ gitDir, path, before, isDamage }) => {
    const saved = known.get(`${gitDir}/${path}`);
    return !isDamage && !(saved && isSameGitState(saved, before));
  });
  record.appendGit(
    reversible.map((step) => {
      if (step.before.kind !== 'file') return step;
      const path = `${resolve(store.workspace, step.gitDir)}/${step.path}`;
      const saved = readState(path, Number.POSITIVE_INFINITY, (chunks) => record.keep(chunks));
      if (!isSameState(saved, step.before)) throw new Error(`${path} is being changed. Try again.`);
      return { ...step, before: { ...saved, entries: step.before.entries } };
    }),
  );
}

/** Each file is written as git writes it: into its lock file, which is then renamed. */
export function applyGit(store: Store, steps: readonly GitChange[]): void {
  for (const gitDir of new Set(steps.map((step) => step.gitDir))) {
    const folder = resolve(store.workspace, gitDir);
    const own = steps.filter((step) => step.gitDir === gitDir).sort((a, b) => rankOf(a) - rankOf(b));
    const isRef = ({ path, after }: GitChange): boolean => roleOf(path) === 'ref' && after.kind !== 'folder';
    for (const step of own) if (!isRef(step)) restoreFile(folder, step);
    const readRef = createRefReader(folder);
    const refs = own.filter(isRef);
    unpackRemovedRefs(folder, refs);
    for (const step of refs) if (step.path !== PACKED_REFS) restoreRef(folder, step, readRef);
  }
}

/** Folders come first, then objects, and a removal comes before the path that may take its place. */
function rankOf({ path, after }: GitChange): number {
  if (after.kind === 'folder') return path === '.' ? 0 : 1;
  if (roleOf(path) === 'object') return 2;
  return after.kind === 'absent' ? 3 : 4;
}

function unpackRemovedRefs(folder: string, steps: readonly GitChange[]): void {
  const file = `${folder}/${PACKED_REFS}`;
  const removed = new Set(steps.flatMap(({ path, after }) => (after.kind === 'absent' ? path : [])));
  if (![...parsePackedRefs(readPackedRefs(folder)).keys()].some((name) => removed.has(name))) return;
  withLock(file, (lock) => fs.writeFileSync(lock, withoutPackedRefs(readPackedRefs(folder), removed)));
}

function restoreRef(
  folder: string,
  { path, before, after }: GitChange,
  read: (name: string) => string | undefined,
): void {
  const value = refValue(after);
  const write = (lock: string | Buffer): void => {
    if (read(path) !== refValue(before)) throw new Error(`${path} is being changed. Try again.`);
    if (value !== undefined) fs.writeFileSync(lock, `${value}\n`);
  };
  if (value === undefined) remove(folder, path, write);
  else withLock(`${folder}/${path}`, write);
}

function restoreFile(folder: string, { path, after }: GitChange): void {
  const file = pathIn(folder, path);
  if (after.kind === 'absent') {
    remove(folder, path, () => {});
  } else if (after.kind === 'folder') {
    createParents(`${file}/.`);
    fs.chmodSync(toFsPath(file), after.mode);
  } else if (after.kind === 'link') {
    withLock(file, (lock) => {
      fs.unlinkSync(lock);
      fs.symlinkSync(toFsPath(after.target), lock);
    });
  } else if (after.kind === 'file') {
    withLock(file, (lock) => writeFile(lock, after));
  }
}

function writeFile(file: string | Buffer, content: FileState): void {
  if (isLinked(content)) fs.copyFileSync(content.pack, file, fs.constants.COPYFILE_FICLONE);
  else writeContent(file, 'w', content);
  fs.chmodSync(file, content.mode);
}

/** Also removes the folders that this empties, because git takes an empty `rebase-merge` for a rebase in progress. */
function remove(folder: string, path: string, check: (lock: string | Buffer) => void): void {
  const file = `${folder}/${path}`;
  withLock(file, check, (lock) => {
    fs.rmSync(toFsPath(file), { force: true });
    fs.unlinkSync(lock);
  });
  for (let up = parentOf(path); !/^(\.|objects|refs(\/\w+)?)$/.test(up); up = parentOf(up))
    attempt(() => fs.rmdirSync(toFsPath(`${folder}/${up}`)));
}

function withLock(
  file: string,
  write: (lock: string | Buffer) => void,
  commit = (lock: string | Buffer): void => {
    if (isFolder(file)) fs.rmdirSync(toFsPath(file));
    fs.renameSync(lock, toFsPath(file));
  },
): void {
  const lock = toFsPath(`${file}.lock`);
  createParents(file);
  try {
    fs.closeSync(fs.openSync(lock, 'wx'));
  } catch (error) {
    throw codeOf(error) === 'EEXIST' ? lockError(`${file}.lock`) : error;
  }
  try {
    write(lock);
    inheritOwner(`${file}.lock`);
    commit(lock);
  } catch (error) {
    fs.rmSync(lock, { force: true });
    throw error;
  }
}

function createParents(path: string): void {
  const blocking = blockingParent(path);
  if (blocking)
    throw new Error(`${blocking} was a folder, and nothing is written through a link or a file. Move it away.`);
  const missing: string[] = [];
  for (let up = parentOf(path); statsOf(up) === 'absent'; up = parentOf(up)) missing.unshift(up);
  for (const folder of missing) {
    fs.mkdirSync(toFsPath(folder));
    inheritOwner(folder);
  }
}

const lockError = (lock: string): Error =>
  new Error(`Git has locked ${lock}. Wait for git to finish, or remove that file if no git is running.`);
