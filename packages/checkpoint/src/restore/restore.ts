import { realpathSync } from 'node:fs';
import { messageOf, quoteIfUnprintable } from '@helve/core';
import { netChanges } from '../change.ts';
import { applyGit, requireUnlocked, saveGitForRedo } from '../git/apply.ts';
import { recordOverlookedDamage } from '../git/audit.ts';
import { planGit } from '../git/plan.ts';
import { describeGitSteps } from '../git/report.ts';
import { readState } from '../observe.ts';
import { isSameState } from '../state.ts';
import { unlessMissing } from '../store/disk.ts';
import type { Direction, HistoryEntry, KeyedChange } from '../store/entry.ts';
import type { Store } from '../store/store.ts';
import type { Restoration } from '../types.ts';
import { applySteps } from './apply.ts';
import { isIntermediate, planReversal, type RestoreStep } from './plan.ts';
import { conflictReport, describeTurn, successReport } from './report.ts';

const refusal = (message: string): Restoration => ({ ok: false, message, paths: [] });

/** Undoes or redoes the newest entry. If it throws, the workspace has not been changed. */
export async function restore(store: Store, direction: Direction, force: boolean): Promise<Restoration> {
  const nothing = refusal(`There is nothing to ${direction} in ${store.workspace}.`);
  if (!store.exists()) return nothing;
  const real = unlessMissing(() => realpathSync(store.workspace));
  if (real && real !== store.workspace)
    return refusal(`${store.workspace} now resolves to ${real}, so nothing was changed.`);

  return store.locked(async () => {
    if (direction === 'undo') recordOverlookedDamage(store);
    const entries = store.history.reversible(direction);
    const newest = entries.find((entry) => entry.hasEffect());
    if (!newest) return nothing;
    if (force) return reverse(store, direction, newest, true);

    if (direction === 'redo' && hasNewerTurn(store, newest)) {
      return refusal(
        `A new turn has run since ${describeTurn(newest.header)} was undone. Add --force to redo it anyway.`,
      );
    }
    // A turn's finished calls can be undone without force. Only the interrupted call needs it.
    const finished = entries.find((entry) => entry.id === newest.header.restOfTurn && entry.hasEffect());
    const result = await reverse(store, direction, finished ?? newest, false);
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

async function reverse(store: Store, direction: Direction, entry: HistoryEntry, force: boolean): Promise<Restoration> {
  const earlierAttempt = store.history.unfinishedReversalOf(entry);
  const startedPaths = new Set(earlierAttempt?.changes().map(({ path }) => path));
  const git = await planGit(store, entry);
  const plan = planReversal(store, netChanges(entry.changes()), startedPaths);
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
    applySteps(store.prefix, plan.steps, (path) => changed.add(path));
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
  const before = readState(store.prefix + step.path, store.limits.fileBytes, (chunks) => record.keep(chunks));
  if (!isSameState(before, step.before))
    throw new Error(`${quoteIfUnprintable(step.path)} is being changed. Try again.`);
  return { ...step, before, key: step.path };
}
