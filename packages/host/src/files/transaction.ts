import { accessSync, constants, type Stats } from 'node:fs';
import { ToolError } from '@helve/core';
import { failure } from './failure.ts';
import { checkIsFile, holds, type Place, statOf } from './source.ts';
import { type Staged, stageNew, stageReplacement } from './staging.ts';

export interface Write extends Place {
  /** What the file must still hold. Undefined if it must not exist. */
  before: Buffer | undefined;
  after: Buffer;
}

interface Step {
  write: Write;
  staged: Staged;
}

/** Writes every file or none. It is synchronous, so no signal handler or other call can come between its steps. */
export function writeAllOrNone(writes: readonly Write[]): void {
  const steps: Step[] = [];
  const begun: Step[] = [];
  const stranded: Step[] = [];
  let path = '';
  try {
    for (const write of writes) {
      path = write.path;
      steps.push({ write, staged: stage(write) });
    }
    // Checked after staging, which is the slow part, to leave another writer the least time.
    for (const write of writes) checkUnchanged(write);
    for (const step of steps.toSorted((a, b) => Number(a.staged.isAtomic) - Number(b.staged.isAtomic))) {
      path = step.write.path;
      if (!step.staged.isAtomic) begun.push(step);
      step.staged.commit();
      if (step.staged.isAtomic) begun.push(step);
    }
  } catch (error) {
    stranded.push(...begun.reverse().filter((step) => !revert(step)));
    const outcome = stranded.length === 0 ? 'Nothing was changed.' : stranded.map(describeStranded).join(' ');
    throw new ToolError(`${failure('write', path, error).message} ${outcome}`, { cause: error });
  } finally {
    for (const step of steps.reverse()) if (!stranded.includes(step)) step.staged.discard();
  }
}

/** A rename would replace a read-only file without complaint, and root could write one. Its mode says not to. */
export function checkWritable({ path, realPath }: Place, stats: Stats): void {
  checkIsFile(path, stats);
  if ((stats.mode & 0o222) === 0) throw new ToolError(`${path} is read-only. If it should change, ask the user first.`);
  try {
    accessSync(realPath, constants.W_OK);
  } catch (error) {
    throw failure('write', path, error);
  }
}

function stage(write: Write): Staged {
  const stats = statOf(write);
  if (!write.before) return stageNew(write.realPath, write.after);
  if (!stats) throw changedMeanwhile(write.path);
  checkWritable(write, stats);
  return stageReplacement(write.realPath, stats, write.before, write.after);
}

function checkUnchanged(write: Write): void {
  const isUnchanged = write.before ? holds(write, write.before) : !statOf(write);
  if (!isUnchanged) throw changedMeanwhile(write.path);
}

export const changedMeanwhile = (path: string): ToolError =>
  new ToolError(`${path} was changed by something else during this call. Read it, then try again.`);

function revert({ write, staged }: Step): boolean {
  try {
    staged.revert();
    return true;
  } catch {
    // An overwrite that could not even open the file has nothing to put back.
    return holdsOldContent(write);
  }
}

function holdsOldContent(write: Write): boolean {
  try {
    checkUnchanged(write);
    return true;
  } catch {
    return false;
  }
}

function describeStranded({ write, staged }: Step): string {
  return `${write.path} was changed and could not be put back${staged.backup ? `; its old content is in ${staged.backup}` : ''}.`;
}
