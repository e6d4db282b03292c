import { findTrustedProgram } from '@helve/system';
import type { HostEnvironment } from './host-environment.ts';

/** Thrown when this machine cannot run the sandbox. The message gives the reason. */
export class SandboxUnavailableError extends Error {
  readonly remedy: string;

  constructor(reason: string, remedy: string) {
    super(reason);
    this.remedy = remedy;
  }
}

/** Returns the path of a program that the sandbox depends on, or throws an error that names the package to install. */
export function requireDependency(
  program: string,
  fromPackage: string,
  host: HostEnvironment,
  find = findTrustedProgram,
): string {
  const path = find(program, host);
  if (path) return path;
  throw new SandboxUnavailableError(`${program} was not found on PATH.`, `Install the ${fromPackage} package.`);
}
