import * as fs from 'node:fs';
import { native, parentOf, withSlash } from '../names.ts';
import { statsOf } from '../observe.ts';
import { type FileState, type State, sharedInode } from '../state.ts';
import { PRIVATE_FILE, readContent, writeAll } from '../store/pack.ts';
import type { Step } from './plan.ts';

const OWNER_ALL = 0o700;
const DRAFT_NAME = '.helve-undo-draft';

/** Carries out the steps, and calls `onChange` as each path is touched. No file is ever left half written. */
export function applySteps(prefix: string, steps: readonly Step[], onChange: (path: string) => void): void {
  const deepestFirst = steps.toReversed();
  fs.mkdirSync(prefix, { recursive: true });
  for (const { path, before } of steps) {
    if (before.kind === 'folder') fs.chmodSync(native(prefix + path), before.mode | OWNER_ALL);
  }
  // Removals come first, since they make room.
  for (const { path, before, after } of deepestFirst) {
    const isSwap = (before.kind === 'folder') !== (after.kind === 'folder');
    if (before.kind === 'absent' || (after.kind !== 'absent' && !isSwap)) continue;
    (before.kind === 'folder' ? fs.rmdirSync : fs.unlinkSync)(native(prefix + path));
    onChange(path);
  }
  for (const { path, before, after } of steps) {
    create(prefix + path, before, after);
    onChange(path);
  }
  // A folder may be meant to be read-only, so its mode comes last.
  for (const { path, after } of deepestFirst) {
    if (after.kind === 'folder') fs.chmodSync(native(prefix + path), after.mode);
  }
}

function create(path: string, now: State, target: State): void {
  if (target.kind === 'folder' && now.kind !== 'folder') {
    fs.mkdirSync(native(path), OWNER_ALL);
    inheritOwner(path, parentOf(path));
  } else if (target.kind === 'link') {
    replace(path, (draft) => fs.symlinkSync(native(target.target), native(draft)));
  } else if (target.kind === 'file') {
    restoreFile(path, now, target);
  }
}

function restoreFile(path: string, now: State, target: FileState): void {
  const isHardLinked = sharedInode(now, target) !== undefined;
  if (now.kind !== 'file' || now.hash !== target.hash) {
    if (isHardLinked) overwrite(path, target);
    else replace(path, (draft) => writeContent(draft, 'wx', target), target.mode);
  }
  fs.chmodSync(native(path), target.mode);
}

/** A rename would part the file from its other names. The draft only proves that there is room. */
function overwrite(path: string, target: FileState): void {
  withDraft(path, (draft) => writeContent(draft, 'wx', target));
  fs.chmodSync(native(path), PRIVATE_FILE);
  writeContent(path, fs.constants.O_WRONLY | fs.constants.O_NOFOLLOW, target);
}

function replace(path: string, make: (draft: string) => void, mode?: number): void {
  withDraft(path, (draft) => {
    make(draft);
    inheritOwner(draft, statsOf(path) === 'absent' ? parentOf(path) : path);
    if (mode !== undefined) fs.chmodSync(native(draft), mode);
    fs.renameSync(native(draft), native(path));
  });
}

function withDraft(path: string, use: (draft: string) => void): void {
  const draft = withSlash(parentOf(path)) + DRAFT_NAME;
  const clear = (): void => {
    if (statsOf(draft) !== 'absent') fs.unlinkSync(native(draft));
  };
  clear();
  try {
    use(draft);
  } finally {
    clear();
  }
}

function writeContent(path: string, flags: string | number, content: FileState): void {
  const descriptor = fs.openSync(native(path), flags, PRIVATE_FILE);
  try {
    let size = 0;
    for (const chunk of readContent(content)) {
      writeAll(descriptor, chunk, size);
      size += chunk.length;
    }
    fs.ftruncateSync(descriptor, size);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Root would otherwise take over the user's files. Nobody else may give a file away. */
function inheritOwner(path: string, model: string): void {
  const stats = process.getuid?.() === 0 && statsOf(model);
  if (typeof stats === 'object' && (stats.uid !== 0 || stats.gid !== 0))
    fs.lchownSync(native(path), stats.uid, stats.gid);
}
