import { findHelper } from '../process/programs.ts';
import type { Site } from '../process/site.ts';

/** This machine cannot run the sandbox. The message is the reason. */
export class Unavailable extends Error {
  readonly remedy: string;

  constructor(reason: string, remedy: string) {
    super(reason);
    this.remedy = remedy;
  }
}

/** The path of a program that the sandbox cannot do without. */
export function need(program: string, fromPackage: string, site: Site, find = findHelper): string {
  const path = find(program, site);
  if (path) return path;
  throw new Unavailable(`${program} was not found on PATH.`, `Install the ${fromPackage} package.`);
}
