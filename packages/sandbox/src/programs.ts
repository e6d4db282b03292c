import { accessSync, constants, statSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { isWithin, ToolError } from '@helve/core';
import type { Environment } from '@helve/system';
import type { HostEnvironment } from './host-environment.ts';

export const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';

/** PATH without its relative entries, which would let a repository supply its own `git`. */
export const searchPath = (env: Environment): string[] => (env.PATH ?? SYSTEM_PATH).split(':').filter(isAbsolute);

/** A program that a tool asked for. */
export function requireProgram(name: string, env: Environment, cwd: string): string {
  const candidates = name.includes('/') ? [resolve(cwd, name)] : searchPath(env).map((folder) => join(folder, name));
  return candidates.find(isExecutable) ?? missing(name);
}

/** Where the host looks for what it runs outside the sandbox. A folder that commands can write is passed over. */
export const trustedPath = (env: Environment, workspace: string): string[] =>
  searchPath(env).filter((folder) => workspace === '/' || !isWithin(folder, workspace));

/** A program that the host runs for itself. */
export function findHelper(name: string, { env, workspace }: HostEnvironment): string | undefined {
  return trustedPath(env, workspace)
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

/** As `findHelper`, for a part of the base system, which the user's PATH need not list. */
export const findUtility = (name: string, host: HostEnvironment): string | undefined =>
  findHelper(name, { ...host, env: { PATH: `${SYSTEM_PATH}:${host.env.PATH ?? ''}` } });

export function missing(name: string): never {
  throw new ToolError(
    name.includes('/')
      ? `${name} is not an executable file. Check the path and its mode.`
      : `${name} was not found on PATH. Install it, or add its folder to PATH.`,
  );
}

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
