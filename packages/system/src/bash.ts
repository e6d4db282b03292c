import { execFileSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { attempt } from './errors.ts';
import { findTrustedPrograms, type ProgramSearch } from './programs.ts';

const PROBE_TIMEOUT_MS = 5000;
const versions = new Map<string, string | undefined>();

/** The first trusted bash on PATH that is newer than the 3.2 of macOS, or else the first one. */
export function findBash(search: ProgramSearch): string | undefined {
  const paths = findTrustedPrograms('bash', search);
  // Asking for a version starts a process, which is only worth it if there is a choice.
  const hasChoice = new Set(paths.map((path) => realpathSync(path))).size > 1;
  return (hasChoice && paths.find((path) => versionOf(path) && !oldBashVersion(path))) || paths[0];
}

/** The version of this bash, such as `3.2.57`, if it is older than 4. */
export function oldBashVersion(path: string): string | undefined {
  const version = versionOf(path);
  return version && Number.parseInt(version, 10) < 4 ? version : undefined;
}

/** Undefined if the program does not run. */
function versionOf(path: string): string | undefined {
  if (!versions.has(path)) {
    const options = { env: {}, encoding: 'utf8', stdio: 'pipe', timeout: PROBE_TIMEOUT_MS } as const;
    const banner = attempt(() => execFileSync(path, ['--version'], options)) ?? '';
    versions.set(path, /^GNU bash, version ([\d.]+)/.exec(banner)?.[1]);
  }
  return versions.get(path);
}
