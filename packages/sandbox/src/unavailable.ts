import { findTrustedProgram } from '@helve/system';
import type { HostEnvironment } from './host-environment.ts';
import type { findUtility } from './programs.ts';

/** This machine cannot run the sandbox. The message is the reason. */
export class Unavailable extends Error {
  readonly remedy: string;

  constructor(reason: string, remedy: string) {
    super(reason);
    this.remedy = remedy;
  }
}

/** The path of a program that the sandbox cannot do without. */
export function need(
  program: string,
  fromPackage: string,
  host: HostEnvironment,
  find: typeof findUtility = findTrustedProgram,
): string {
  const path = find(program, host);
  if (path) return path;
  throw new Unavailable(`${program} was not found on PATH.`, `Install the ${fromPackage} package.`);
}
