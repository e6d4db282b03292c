import { print, warn } from '../frontends/print.ts';
import { openWorkbench } from '../setup/workbench.ts';
import type { Flags } from './flags.ts';

/** `helve explain COMMAND`. It runs nothing. */
export async function explain(command: string, flags: Flags): Promise<number> {
  const { runtime } = await openWorkbench(flags, { onNotice: warn, withServers: false });
  print(await runtime.explain(command));
  return 0;
}
