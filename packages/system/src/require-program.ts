import { join, resolve } from 'node:path';
import { ToolError } from '@helve/core';
import type { Environment } from './environment.ts';
import { isExecutable, searchPath } from './programs.ts';

/** Returns the path of a program that a tool asked to run, or throws if there is none. */
export function requireProgram(name: string, env: Environment, cwd: string): string {
  const candidates = name.includes('/') ? [resolve(cwd, name)] : searchPath(env).map((folder) => join(folder, name));
  return candidates.find(isExecutable) ?? throwProgramNotFound(name);
}

export function throwProgramNotFound(name: string): never {
  throw new ToolError(
    name.includes('/')
      ? `${name} is not an executable file. Check the path and its mode.`
      : `${name} was not found on PATH. Install it, or add its folder to PATH.`,
  );
}
