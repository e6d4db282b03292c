// Chooses what an undo, a redo, a rewind or a revert reverses.
import { realpathSync } from 'node:fs';
import { quoteIfUnprintable } from '@helve/core';
import type { Change } from '../change.ts';
import { recordOverlookedDamage } from '../git/audit.ts';
import { DAY_MS } from '../limits.ts';
import { modifiedAt, unlessMissing } from '../store/disk.ts';
import type { Direction, HistoryEntry } from '../store/entry.ts';
import type { Store } from '../store/store.ts';
import { changedAt, isBy, type Timeline } from '../store/timeline.ts';
import type { Author, Restoration, RestoreOptions, RewindOptions, UndoOptions } from '../types.ts';
import { describeTurn } from './report.ts';
import { type Reversal, refusal, reverse } from './restore.ts';

const NO_REST = 'No undo has left any files.';

/** Undoes or redoes the newest entry. If it throws, the workspace has not been changed. */
export async function restore(store: Store, direction: Direction, options: UndoOptions): Promise<Restoration> {
  const { author, force } = options;
  const nothing = refusal(`There is nothing to ${direction} in ${author ? 'this conversation' : store.workspace}.`);
  if (!store.exists()) return nothing;

  return exclusively(store, async () => {
    if (options.rest) return restoreRest(store, options);
    if (direction === 'undo') recordOverlookedDamage(store);
    const timeline = store.history.timeline();
    const newest = timeline.next(direction, author);
    if (!newest) return nothing;

    if (direction === 'redo' && !force && hasNewerTurn(timeline, newest, author)) {
      return refusal(
        `A new turn has run since ${describeTurn(newest.header)} was undone. Add --force to redo it anyway.`,
      );
    }
    // A turn's finished calls can be undone without force. Only the interrupted call needs it.
    const finished = force ? undefined : timeline.turns(author).find(({ id }) => id === newest.header.restOfTurn);
    const entry = finished?.hasEffect() ? finished : newest;
    const result = await reverse(store, reversalOf(direction, [entry], author), options);
    const note = entry === newest ? '' : '\nA command of this turn was interrupted. Undo again to reverse its changes.';
    const details = options.dryRun && { changedAt: changedAt(newest), isRewind: entry.header.isRewind };
    return { ...result, ...details, message: result.message + note };
  });
}

/** Undoes several turns as one entry, so that either all of them are undone or none. */
export async function rewind(store: Store, options: RewindOptions): Promise<Restoration> {
  const { author, startedAt } = options;
  const hasStore = store.exists();
  const hasExpired = startedAt < Date.now() - store.limits.days * DAY_MS;
  if (hasExpired || store.history.prunedTurns().some((turn) => isBy(author, turn) && turn.time >= startedAt)) {
    const { historyEntries, days } = store.limits;
    return refusal(
      `The files cannot be rewound that far, because the oldest checkpoints have been deleted. The last ${historyEntries} ` +
        `turns and undos are kept, for up to ${days} days. Choose a later request, or rewind only the conversation.`,
    );
  }
  const unchanged = { ok: true, message: 'No file has changed since that request.', paths: [] };
  if (!hasStore) return unchanged;

  return exclusively(store, async () => {
    const turns = store.history.timeline().turns(author);
    const entries = turns.filter((entry) => entry.header.time >= startedAt && entry.hasEffect());
    if (entries.length === 0) return unchanged;
    const reversal = reversalOf('undo', entries, author);
    return reverse(store, { ...reversal, header: { ...reversal.header, isRewind: true } }, options);
  });
}

/** Takes back one change to one file, as an entry that a redo can reverse. */
export function revert(store: Store, author: Author, change: Change, options: RestoreOptions): Promise<Restoration> {
  const label = `a change to ${quoteIfUnprintable(change.path)}`;
  const header = { kind: 'undo', label, conversation: author.conversation } as const;
  return exclusively(store, () => reverse(store, { header, changes: [change], recordedAt: Date.now() }, options));
}

async function restoreRest(store: Store, options: UndoOptions): Promise<Restoration> {
  const timeline = store.history.timeline();
  const undo = timeline.next('redo', options.author);
  const entries = undo ? timeline.reversedBy(undo) : [];
  const changes = entries.flatMap((entry) => timeline.remainingChanges(entry));
  if (changes.length === 0) return refusal(NO_REST);
  const reversal = { ...reversalOf('undo', entries, options.author), changes, git: undefined };
  return reverse(store, reversal, { ...options, force: true, keep: undo?.header.kept });
}

/** The entries are given oldest first. */
function reversalOf(kind: Direction, entries: readonly HistoryEntry[], author: Author | undefined): Reversal {
  const [first] = entries;
  if (!first) throw new RangeError('There is no entry to reverse.');
  const { label, conversation, isRewind } = first.header;
  const reverses = entries.length === 1 ? first.id : entries.map(({ id }) => id);
  return {
    header: { kind, label, conversation: author?.conversation ?? conversation, isRewind, reverses },
    changes: entries.flatMap((entry) => entry.changes()).sort((a, b) => (a.time ?? 0) - (b.time ?? 0)),
    git: { changes: entries.flatMap((entry) => entry.gitChanges()), header: first.header },
    recordedAt: Math.max(...entries.map(({ log }) => modifiedAt(log))),
  };
}

const hasNewerTurn = (timeline: Timeline, undo: HistoryEntry, author: Author | undefined): boolean =>
  timeline.turns(author).some((entry) => entry.id > undo.id && entry.hasEffect());

async function exclusively(store: Store, work: () => Promise<Restoration>): Promise<Restoration> {
  const real = unlessMissing(() => realpathSync(store.workspace));
  if (real && real !== store.workspace)
    return refusal(`${store.workspace} now resolves to ${real}, so nothing was changed.`);
  return store.locked(work);
}
