import type { Confinement } from '@helve/core/internal';
import type { Environment } from '../process/environment.ts';

export type Sandboxed = Extract<Confinement, { sandboxed: true }>;

/** What puts a process into the sandbox. */
export interface Entrance {
  /** Goes before the process's own arguments. */
  prefix: string[];
  /** Open files that `prefix` expects, from number 4 on. */
  descriptors: number[];
}

/** One command's way into its confinement. */
export interface Passage extends Entrance {
  env: Environment;
  /** Call it when the command has ended. Removes what it should not have made, and says so. */
  sweep(): string[];
  /** Why the sandbox is the likely cause of trouble that the output shows, if it is. */
  hint(output: string, succeeded: boolean): string | undefined;
}
