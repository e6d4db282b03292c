import { realpathSync } from 'node:fs';
import { messageOf, quoteIfUnprintable } from '@helve/core';
import { netChanges } from '../change.ts';
import { applyGit, requireUnlocked, saveGitForRedo } from '../git/apply.ts';
import { recordOverlookedDamage } from '../git/audit.ts';
import { planGit } from '../git/plan.ts';
import { describeGitSteps } from '../git/report.ts';
import { readState } from '../observe.ts';
import { isSameState } from '../state.ts';
import { modifiedAt, unlessMissing } from '../store/disk.ts';
import type { Direction, HistoryEntry, KeyedChange } from '../store/entry.ts';
import type { Store } from '../store/store.ts';
import type { Restoration } from '../types.ts';
import { applySteps } from './apply.ts';
import { isIntermediate, maxRedoBytes, planReversal, type RestoreStep } from './plan.ts';
import { conflictReport, describeTurn, successReport } from './report.ts';
import { Unlocker } from './unlock.ts';

export interface RestoreOptions {
  force?: boolean;
  rest?: boolean;
}

const NO_REST = 'No undo has left any files.';

const refusal = (message: string): Restoration => ({ ok: false, message, paths: [] });

/** Undoes or redoes the newest entry. If it throws, the workspace has not been changed. */
export async function restore(
  store: Store,
  direction: Direction,
  { force, rest }: RestoreOptions,
): Promise<Restoration> {
  const nothing = refusal(`There is nothing to ${direction} in ${store.workspace}.`);
  if (!store.exists()) return nothing;
  const real = unlessMissing(() => realpathSync(store.workspace));
  if (real && real !== store.workspace)
    return refusal(`${store.workspace} now resolves to ${real}, so nothing was changed.`);

  return store.locked(async () => {
    if (rest) {
      const undone = store.history.lastUndone();
      return undone ? reverse(store, direction, undone, { force: true, rest }) : refusal(NO_REST);
    }
    if (direction === 'undo') recordOverlookedDamage(store);
    const entries = store.history.reversible(direction);
    const newest = entries.find((entry) => entry.hasEffect());
    if (!newest) return nothing;
    if (force) return reverse(store, direction, newest, { force });

    if (direction === 'redo' && hasNewerTurn(store, newest)) {
      return refusal(
        `A new turn has run since ${describeTurn(newest.header)} was undone. Add --force to redo it anyway.`,
      );
    }
    // A turn's finished calls can be undone without force. Only the interrupted call needs it.
    const finished = entries.find((entry) => entry.id === newest.header.restOfTurn && entry.hasEffect());
    const result = await reverse(store, direction, finished ?? newest, {});
    if (!finished) return result;
    return {
      ...result,
      message: `${result.message}\nA command of this turn was interrupted. Undo again to reverse its changes.`,
    };
  });
}

const hasNewerTurn = (store: Store, undo: HistoryEntry): boolean =>
  store.history
    .reversible('undo')
    .some((entry) => entry.id > undo.id && entry.header.kind === 'turn' && entry.hasEffect());

async function reverse(
  store: Store,
  direction: Direction,
  entry: HistoryEntry,
  options: RestoreOptions,
): Promise<Restoration> {
  const unlocker = new Unlocker();
  let restored: string[] = [];
  try {
    const result = await planAndApply(store, direction, entry, options, unlocker);
    restored = result.paths;
    return result;
  } finally {
    unlocker.lockAgain(new Set(restored.map(store.absolute)));
  }
}

async function planAndApply(
  store: Store,
  direction: Direction,
  entry: HistoryEntry,
  { force, rest = false }: RestoreOptions,
  unlocker: Unlocker,
): Promise<Restoration> {
  const earlierAttempt = store.history.unfinishedReversalOf(entry);
  const startedPaths = new Set(earlierAttempt?.changes().map(({ path }) => path));
  const done = rest ? store.history.pathsRestoredOf(entry) : undefined;
  const changes = netChanges(entry.changes()).filter(({ path }) => !done?.has(path));
  if (rest && changes.length === 0) return refusal(NO_REST);
  const git = rest ? { steps: [], conflicts: [], skipped: [] } : await planGit(store, entry);
  const plan = planReversal(store, changes, { startedPaths, recordedAt: modifiedAt(entry.log), rest, unlocker });
  for (const [name, why] of git.conflicts) plan.conflicts.set(name, why);
  for (const [name, why] of git.skipped) plan.skipped.set(name, why);
  if (plan.conflicts.size > 0 && !force) return refusal(conflictReport(direction, entry.header, plan));
  requireUnlocked(store, git.steps);

  // Save everything that will be overwritten, and flush it to disk, before the first change.
  const { label, conversation } = entry.header;
  const record = earlierAttempt ?? store.history.create({ kind: direction, label, conversation, reverses: entry.id });
  const unsaved = plan.steps.filter(({ path, before }) => !(startedPaths.has(path) && isIntermediate(before)));
  record.append(unsaved.map((step) => saveForRedo(store, record, step)));
  saveGitForRedo(store, record, git.steps);
  record.sync();

  const changed = new Set<string>();
  try {
    applySteps(store, plan.steps, (path) => changed.add(path));
    applyGit(store, git.steps);
    record.markDone();
  } catch (error) {
    const message =
      `The ${direction} stopped after ${changed.size} of ${plan.steps.length} paths: ${quoteIfUnprintable(messageOf(error))}\n` +
      `Nothing is lost. Remove the cause, and ${direction} again to finish.`;
    return { ok: false, message, paths: [...changed] };
  }
  const paths = plan.steps.map(({ path }) => path);
  return {
    ok: paths.length > 0 || git.steps.length > 0 || plan.skipped.size === 0,
    message: successReport(direction, entry.header, plan, describeGitSteps(git.steps)),
    paths,
  };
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
