import { messageOf, quoteIfUnprintable } from '@helve/core';
import { type Change, netChanges } from '../change.ts';
import { applyGit, requireUnlocked, saveGitForRedo } from '../git/apply.ts';
import type { GitChange } from '../git/change.ts';
import { planGit } from '../git/plan.ts';
import { describeGitSteps } from '../git/report.ts';
import { readState } from '../observe.ts';
import { isSameState } from '../state.ts';
import { type EntryHeader, type HistoryEntry, type KeyedChange, reversedIds } from '../store/entry.ts';
import type { Store } from '../store/store.ts';
import type { Restoration, UndoOptions } from '../types.ts';
import { applySteps } from './apply.ts';
import { isIntermediate, maxRedoBytes, planReversal, type RestoreStep } from './plan.ts';
import { conflictReport, listWithReasons, type ReversalHeader, successReport } from './report.ts';
import { Unlocker } from './unlock.ts';

/** Changes to take back, oldest first. */
export interface Reversal {
  header: ReversalHeader;
  changes: readonly Change[];
  /** The changes to git, and the header of the first entry that holds them. */
  git?: { changes: readonly GitChange[]; header: EntryHeader };
  /** When the last change was recorded. */
  recordedAt: number;
}

export const refusal = (message: string): Restoration => ({ ok: false, message, paths: [] });

/** If it throws, the workspace has not been changed. */
export async function reverse(store: Store, reversal: Reversal, options: UndoOptions): Promise<Restoration> {
  const unlocker = new Unlocker();
  let restored: string[] = [];
  try {
    const result = await planAndApply(store, reversal, options, unlocker);
    if (!options.dryRun) restored = result.paths;
    return result;
  } finally {
    unlocker.lockAgain(new Set(restored.map(store.absolute)));
  }
}

async function planAndApply(
  store: Store,
  { header, recordedAt, ...reversal }: Reversal,
  { force, keep, rest = false, dryRun = false }: UndoOptions,
  unlocker: Unlocker,
): Promise<Restoration> {
  const earlierAttempt = store.history.unfinishedReversalOf(reversedIds(header));
  const startedPaths = new Set(earlierAttempt?.changes().map(({ path }) => path));
  const all = netChanges(reversal.changes);
  const kept = new Set(keep);
  const touched = new Set(keep?.length ? all.flatMap(({ path }) => withParents(path)) : []);
  const unknown = rest ? undefined : keep?.find((path) => !touched.has(path));
  if (unknown !== undefined) {
    const name = quoteIfUnprintable(unknown || '.');
    return refusal(`Nothing was changed, because ${name} is not among the paths to restore. A dry run lists them.`);
  }
  const changes = keep?.length ? all.filter(({ path }) => !withParents(path).some((each) => kept.has(each))) : all;
  const git = reversal.git
    ? await planGit(store, reversal.git.changes, reversal.git.header)
    : { steps: [], conflicts: [], skipped: [] };
  const plan = await planReversal(store, changes, { startedPaths, recordedAt, rest, unlocker });
  for (const [name, why] of git.conflicts) plan.conflicts.set(name, why);
  for (const [name, why] of git.skipped) plan.skipped.set(name, why);
  const unnamed = header.kind === 'undo' && unnamedFiles(plan.steps);
  if (plan.conflicts.size > 0 && !force)
    return { ...refusal(conflictReport(header, plan)), conflicts: listWithReasons(plan.conflicts), ...unnamed };
  requireUnlocked(store, git.steps);

  const ok = plan.steps.length > 0 || git.steps.length > 0 || plan.skipped.size === 0;
  for (const path of kept) plan.skipped.set(path, 'you chose to keep it');
  const message = successReport(header, plan, describeGitSteps(git.steps), dryRun);
  const result = { ok, message, paths: plan.steps.map(({ path }) => path), ...unnamed };
  if (dryRun) return result;

  // Save everything that will be overwritten, and flush it to disk, before the first change.
  const record = earlierAttempt ?? store.history.create({ ...header, kept: keep });
  const unsaved = plan.steps.filter(({ path, before }) => !(startedPaths.has(path) && isIntermediate(before)));
  record.append(unsaved.map((step) => saveForRedo(store, record, step)));
  saveGitForRedo(store, record, git.steps);
  record.sync();

  const changed = new Set<string>();
  try {
    await applySteps(store, plan.steps, (path) => changed.add(path));
    applyGit(store, git.steps);
    record.markDone();
  } catch (error) {
    const message =
      `The ${header.kind} stopped after ${changed.size} of ${plan.steps.length} paths: ${quoteIfUnprintable(messageOf(error))}\n` +
      `Nothing is lost. Remove the cause, and ${header.kind} again to finish.`;
    return { ok: false, message, paths: [...changed] };
  }
  return result;
}

const withParents = (path: string): string[] =>
  path.split('/').map((_, index, names) => names.slice(0, index + 1).join('/'));

/** A folder is not listed, since it stays if a file in it does. Nor is a removed file: restoring it loses nothing. */
function unnamedFiles(steps: readonly RestoreStep[]): Pick<Restoration, 'unnamed'> {
  const unnamed = steps.flatMap(({ path, before, isUnnamed }) => (isUnnamed && !isIntermediate(before) ? path : []));
  return unnamed.length > 0 ? { unnamed } : {};
}

function saveForRedo(store: Store, record: HistoryEntry, step: RestoreStep): KeyedChange {
  if (step.before.kind !== 'file') return { ...step, key: step.path };
  const saved = readState(store.absolute(step.path), maxRedoBytes(store), (chunks) => record.keep(chunks));
  // The file may have been unlocked, so the plan has its real mode.
  const before = saved.kind === 'file' ? { ...saved, mode: step.before.mode } : saved;
  if (!isSameState(before, step.before))
    throw new Error(`${quoteIfUnprintable(step.path)} is being changed. Try again.`);
  return { ...step, before, key: step.path };
}
