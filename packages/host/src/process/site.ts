import type { Environment, Inspector } from '@helve/core/internal';
import type { Scratch } from './scratch.ts';

/** Where one host's commands run. The paths are real. */
export interface Site {
  workspace: string;
  home: string;
  env: Environment;
  scratch: Scratch;
  inspector: Inspector;
}
