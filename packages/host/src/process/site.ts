import type { Inspector } from '@helve/core/internal';
import type { Environment } from './environment.ts';
import type { Scratch } from './scratch.ts';

/** Where one host's commands run. The paths are real. */
export interface Site {
  workspace: string;
  home: string;
  env: Environment;
  scratch: Scratch;
  inspector: Inspector;
}

export const isWithin = (path: string, folder: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');
