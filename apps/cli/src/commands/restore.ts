import { messageOf } from '@helve/core';
import { Failure } from '../agent/errors.ts';
import { print } from '../frontends/print.ts';
import { finishBeforeExit, onShutdown } from '../setup/shutdown.ts';
import { openCheckpoints, workspaceOf } from '../setup/workbench.ts';
import type { Flags } from './flags.ts';

/** `helve undo` and `helve redo`. They read no settings, so they work whatever state those are in. */
export async function restore(direction: 'undo' | 'redo', force: boolean | undefined, flags: Flags): Promise<number> {
  const checkpoints = openCheckpoints(workspaceOf(flags));
  onShutdown(() => checkpoints.close());
  const { ok, message } = await finishBeforeExit(checkpoints[direction]({ force })).catch((error) => {
    throw new Failure(messageOf(error));
  });
  if (!ok) throw new Failure(message);
  print(message);
  return 0;
}
