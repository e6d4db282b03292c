import { print, warn } from '../frontends/print.ts';
import { openToolset } from '../setup/agent-config.ts';
import type { Flags } from '../setup/flags.ts';

/** `helve explain COMMAND`. It runs nothing. */
export async function explain(command: string, flags: Flags): Promise<number> {
  const { runtime } = await openToolset(flags, { onNotice: warn, withServers: false });
  print(await runtime.explain(command));
  return 0;
}
