import type { Change } from '../change.ts';
import type { Turn } from '../store/entry.ts';
import { createOutputTest } from './naming.ts';

/** A background job, or a command that left a process running. */
export interface BackgroundCommand {
  turn: Turn;
  command: string;
}

/**
 * Decides which of the changes between two calls to record, by turn. They may be a job's or the user's. A file that a
 * job's command names as its output is the job's. Any other new path is left out, and any other change is uncertain.
 */
export function attributeChanges(changes: readonly Change[], jobs: readonly BackgroundCommand[]): Map<Turn, Change[]> {
  const byTurn = new Map<Turn, Change[]>(jobs.map(({ turn }) => [turn, []]));
  const isOutput = jobs.map(({ command }) => createOutputTest(command));
  for (const change of changes) {
    const named = jobs.findLast((_, index) => isOutput[index]?.(change.path));
    const job = named ?? jobs.at(-1);
    if (!job || change.before.kind === 'unrecorded' || (!named && change.before.kind === 'absent')) continue;
    const doubt = change.after?.kind === 'absent' ? { isUncertainRemoval: true } : { isUncertain: true };
    byTurn.get(job.turn)?.push(named ? change : { ...change, ...doubt });
  }
  return byTurn;
}
