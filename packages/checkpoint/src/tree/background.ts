import type { Change } from '../change.ts';
import { nameOf } from '../paths.ts';
import type { Turn } from '../store/entry.ts';
import { wordsOf } from './naming.ts';

/** A background job, or a command that left a process running. */
export interface BackgroundCommand {
  turn: Turn;
  command: string;
}

/**
 * Decides which of the changes between two calls to record, by turn. They may be a job's or the user's. A file that a
 * job's command names is the job's. Restoring a removed path loses nothing. Any other overwrite is uncertain, and any
 * other new path is left out.
 */
export function attributeChanges(changes: readonly Change[], jobs: readonly BackgroundCommand[]): Map<Turn, Change[]> {
  const byTurn = new Map<Turn, Change[]>(jobs.map(({ turn }) => [turn, []]));
  const words = jobs.map(({ command }) => wordsOf(command));
  for (const change of changes) {
    const named = jobs.findLast(
      (_, index) => change.before.kind !== 'folder' && words[index]?.has(nameOf(change.path)),
    );
    const job = named ?? jobs.at(-1);
    if (!job || change.before.kind === 'unrecorded' || (!named && change.before.kind === 'absent')) continue;
    const isUncertain = !named && change.after?.kind !== 'absent';
    byTurn.get(job.turn)?.push(isUncertain ? { ...change, isUncertain } : change);
  }
  return byTurn;
}
