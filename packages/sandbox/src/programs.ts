import { join, resolve } from 'node:path';
import { ToolError } from '@helve/core';
import { type Environment, findTrustedProgram, isExecutable, SYSTEM_PATH, searchPath } from '@helve/system';
import type { HostEnvironment } from './host-environment.ts';

/** A program that a tool asked for. */
export function requireProgram(name: string, env: Environment, cwd: string): string {
  const candidates = name.includes('/') ? [resolve(cwd, name)] : searchPath(env).map((folder) => join(folder, name));
  return candidates.find(isExecutable) ?? missing(name);
}

/** As `findTrustedProgram`, for a part of the base system, which the user's PATH need not list. */
export const findUtility = (name: string, host: HostEnvironment): string | undefined =>
  findTrustedProgram(name, { ...host, env: { ...host.env, PATH: `${SYSTEM_PATH}:${host.env.PATH ?? ''}` } });

export function missing(name: string): never {
  throw new ToolError(
    name.includes('/')
      ? `${name} is not an executable file. Check the path and its mode.`
      : `${name} was not found on PATH. Install it, or add its folder to PATH.`,
  );
}
