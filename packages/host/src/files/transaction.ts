import { accessSync, constants, type Stats } from 'node:fs';
import { ToolError } from '@helve/core';
import { type StagedWrite, stageCreation, stageReplacement } from '@helve/system';
import { fileError } from './errors.ts';
import { checkIsFile, hasContent, type ResolvedPath, statOf } from './reader.ts';

export interface FileWrite extends ResolvedPath {
  /** The content that the file must still have, or undefined if it must not exist. */
  before: Buffer | undefined;
  after: Buffer;
}

interface TransactionStep {
  write: FileWrite;
  staged: StagedWrite;
}

/** Writes every file or none. It is synchronous, so no signal handler or other call can come between its steps. */
export function writeAllOrNone(writes: readonly FileWrite[]): void {
  const steps: TransactionStep[] = [];
  const started: TransactionStep[] = [];
  const unrestored: TransactionStep[] = [];
  let path = '';
  try {
    for (const write of writes) {
      path = write.path;
      steps.push({ write, staged: stage(write) });
    }
    // Staging is the slow part, so checking after it leaves the shortest window for another writer.
    for (const write of writes) checkUnchanged(write);
    for (const step of steps.toSorted((a, b) => Number(a.staged.isAtomic) - Number(b.staged.isAtomic))) {
      path = step.write.path;
      if (!step.staged.isAtomic) started.push(step);
      step.staged.commit();
      if (step.staged.isAtomic) started.push(step);
    }
  } catch (error) {
    unrestored.push(...started.reverse().filter((step) => !revert(step)));
    const outcome = unrestored.length === 0 ? 'Nothing was changed.' : unrestored.map(describeUnrestored).join(' ');
    throw new ToolError(`${fileError('write', path, error).message} ${outcome}`, { cause: error });
  } finally {
    for (const step of steps.reverse()) if (!unrestored.includes(step)) step.staged.discard();
  }
}

/** Refuses a read-only file. The system would not: a rename replaces it, and root can write to it. */
export function checkWritable({ path, realPath }: ResolvedPath, stats: Stats): void {
  checkIsFile(path, stats);
  if ((stats.mode & 0o222) === 0) throw new ToolError(`${path} is read-only. If it should change, ask the user first.`);
  try {
    accessSync(realPath, constants.W_OK);
  } catch (error) {
    throw fileError('write', path, error);
  }
}

function stage(write: FileWrite): StagedWrite {
  const stats = statOf(write);
  if (!write.before) return stageCreation(write.realPath, write.after);
  if (!stats) throw concurrentChangeError(write.path);
  checkWritable(write, stats);
  return stageReplacement(write.realPath, stats, write.before, write.after);
}

function checkUnchanged(write: FileWrite): void {
  const isUnchanged = write.before ? hasContent(write, write.before) : !statOf(write);
  if (!isUnchanged) throw concurrentChangeError(write.path);
}

export const concurrentChangeError = (path: string): ToolError =>
  new ToolError(`${path} was changed by something else during this call. Read it, then try again.`);

function revert({ write, staged }: TransactionStep): boolean {
  try {
    staged.revert();
    return true;
  } catch {
    // If the overwrite could not open the file, there is nothing to restore.
    return hasOldContent(write);
  }
}

function hasOldContent(write: FileWrite): boolean {
  try {
    checkUnchanged(write);
    return true;
  } catch {
    return false;
  }
}

function describeUnrestored({ write, staged }: TransactionStep): string {
  return `${write.path} was changed and could not be restored${staged.backup ? `; its old content is in ${staged.backup}` : ''}.`;
}
