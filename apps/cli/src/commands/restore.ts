import { messageOf } from '@helve/core';
import { UserError } from '../agent/errors.ts';
import { openCheckpoints } from '../agent/toolset.ts';
import { print } from '../frontends/print.ts';
import type { Flags } from '../setup/flags.ts';
import { dataPath } from '../setup/locations.ts';
import { workspaceOf } from '../setup/settings/flags.ts';
import { finishBeforeExit, onShutdown } from '../setup/shutdown.ts';

/** `helve undo` and `helve redo`. They read no settings, so they work even if the settings are broken. */
export async function restore(
  direction: 'undo' | 'redo',
  options: { force?: boolean; rest?: boolean },
  flags: Flags,
): Promise<number> {
  const checkpoints = openCheckpoints(workspaceOf(flags), dataPath());
  onShutdown(() => checkpoints.close());
  const { ok, message } = await finishBeforeExit(checkpoints[direction](options)).catch((error) => {
    throw new UserError(messageOf(error));
  });
  if (!ok) throw new UserError(message);
  print(message);
  return 0;
}
