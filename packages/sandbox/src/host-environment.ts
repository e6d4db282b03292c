import type { Inspector } from '@helve/core/guard';
import type { Environment } from '@helve/system';
import type { ScratchFolder } from './scratch-folder.ts';

/** The folders, environment and services that all of one host's commands share. The paths are real paths. */
export interface HostEnvironment {
  workspace: string;
  home: string;
  env: Environment;
  /** No helper program is taken from these folders. */
  writableFolders: readonly string[];
  scratch: ScratchFolder;
  inspector: Inspector;
}

/** Leaves out the variables that the user has set. npm accepts its own in either letter case. */
export const unlessSet = (defaults: Environment, env: Environment): Environment =>
  Object.fromEntries(Object.entries(defaults).filter(([name]) => !(env[name] || env[name.toUpperCase()])));
