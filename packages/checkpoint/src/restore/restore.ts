import { realpathSync } from 'node:fs';
import { messageOf, quoteIfUnprintable } from '@helve/core';
import { netChanges } from '../change.ts';
import { observe } from '../observe.ts';
import { isSame } from '../state.ts';
import { unlessMissing } from '../store/disk.ts';
import type { Direction, Entry, KeyedChange } from '../store/entry.ts';
import type { Store } from '../store/store.ts';
import type { Restoration } from '../types.ts';
import { applySteps } from './apply.ts';
import { isHalfway, planReversal, type Step } from './plan.ts';
import { conflictReport, nameOf, successReport } from './report.ts';

const refusal = (message: string): Restoration => ({ ok: false, message, paths: [] });

/** Throws only while nothing has been changed. */
export function restore(store: Store, direction: Direction, force: boolean): Restoration {
  const nothing = refusal(`There is nothing to ${direction} in ${store.workspace}.`);
  if (!store.exists()) return nothing;
  const real = unlessMissing(() => realpathSync(store.workspace));
  if (real && real !== store.workspace)
    return refusal(`${store.workspace} now leads to ${real}, so nothing was changed.`);

  return store.locked(() => {
    const entries = store.history.reversible(direction);
    const newest = entries.find((entry) => entry.matters());
    if (!newest) return nothing;
    if (force) return reverse(store, direction, newest, true);

    if (direction === 'redo' && isOvertaken(store, newest)) {
      return refusal(`A new turn has run since ${nameOf(newest.header)} was undone. Add --force to redo it anyway.`);
    }
    // The finished calls of a turn can be undone, although the one that was cut short needs force.
    const finished = entries.find((entry) => entry.id === newest.header.restOfTurn && entry.matters());
    const result = reverse(store, direction, finished ?? newest, false);
    if (!finished) return result;
    return {
      ...result,
      message: `${result.message}\nA command of this turn was cut short. Undo again for its changes.`,
    };
  });
}

const isOvertaken = (store: Store, undo: Entry): boolean =>
  store.history
    .reversible('undo')
    .some((entry) => entry.id > undo.id && entry.header.kind === 'turn' && entry.matters());

function reverse(store: Store, direction: Direction, entry: Entry, force: boolean): Restoration {
  const earlierTry = store.history.unfinishedReversalOf(entry);
  const begun = new Set(earlierTry?.changes().map(({ path }) => path));
  const plan = planReversal(store, netChanges(entry.changes()), begun);
  if (plan.conflicts.size > 0 && !force) return refusal(conflictReport(direction, entry.header, plan));

  // All that will be overwritten is on the disk before the first change.
  const { label, conversation } = entry.header;
  const record = earlierTry ?? store.history.create({ kind: direction, label, conversation, reverses: entry.id });
  const unsaved = plan.steps.filter(({ path, before }) => !(begun.has(path) && isHalfway(before)));
  record.append(unsaved.map((step) => saved(store, record, step)));
  record.sync();

  const changed = new Set<string>();
  try {
    applySteps(store.prefix, plan.steps, (path) => changed.add(path));
    record.markDone();
  } catch (error) {
    const message =
      `The ${direction} stopped after ${changed.size} of ${plan.steps.length} paths: ${quoteIfUnprintable(messageOf(error))}\n` +
      `Nothing is lost. Remove the cause, and ${direction} again to finish.`;
    return { ok: false, message, paths: [...changed] };
  }
  const paths = plan.steps.map(({ path }) => path);
  return { ok: paths.length > 0 || plan.left.size === 0, message: successReport(direction, entry.header, plan), paths };
}

function saved(store: Store, record: Entry, step: Step): KeyedChange {
  if (step.before.kind !== 'file') return { ...step, key: step.path };
  const before = observe(store.prefix + step.path, store.limits.fileBytes, (chunks) => record.keep(chunks));
  if (!isSame(before, step.before)) throw new Error(`${quoteIfUnprintable(step.path)} is being changed. Try again.`);
  return { ...step, before, key: step.path };
}
