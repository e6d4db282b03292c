import type { Inspector } from '@helve/core/guard';
import type { Environment } from '@helve/system';
import type { ScratchFolder } from './scratch-folder.ts';

/** Where one host's commands run. The paths are real. */
export interface HostEnvironment {
  workspace: string;
  home: string;
  env: Environment;
  /** No helper program is taken from these folders. */
  writableFolders: readonly string[];
  scratch: ScratchFolder;
  inspector: Inspector;
}
