import type { Inspector } from '@helve/core/guard';
import type { Environment } from '@helve/system';
import type { Scratch } from './scratch.ts';

/** Where one host's commands run. The paths are real. */
export interface Site {
  workspace: string;
  home: string;
  env: Environment;
  scratch: Scratch;
  inspector: Inspector;
}
