import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, type Environment } from '@helve/system';
import type { HostEnvironment } from '../host-environment.ts';
import { fingerprintOf, isInAny, lstatOf, readTextOrEmpty } from '../paths.ts';
import type { SettingsCopy } from '../types.ts';
import { mentionsSecret, withoutSecrets } from './redact.ts';

/**
 * Files in the home folder that hold both credentials and settings. The policy lists them as credential stores. Where
 * a copy cannot be mounted over the file, `variable` points the tool to it.
 */
const SETTINGS_FILES: { path: string; variable?: string }[] = [
  { path: '.npmrc', variable: 'npm_config_userconfig' },
  { path: '.config/pnpm/rc' },
  { path: '.yarnrc' },
  { path: '.yarnrc.yml' },
  { path: '.bunfig.toml' },
  { path: '.pypirc' },
  { path: '.pip/pip.conf', variable: 'PIP_CONFIG_FILE' },
  { path: '.config/pip/pip.conf', variable: 'PIP_CONFIG_FILE' },
  { path: '.config/uv/uv.toml' },
  { path: '.bundle/config', variable: 'BUNDLE_USER_CONFIG' },
];

const MAX_FILE_BYTES = 64 << 10;

/** Makes copies of hidden settings files without their secrets. Each is made again only when its original changes. */
export class SettingsCopies {
  readonly #host: HostEnvironment;
  readonly #copies = new Map<string, { fingerprint: string; copy?: string }>();

  constructor(host: HostEnvironment) {
    this.#host = host;
  }

  /** A file that a rule denies gets no copy, since the user asked to hide all of it. */
  of(hidden: readonly string[], denied: readonly string[]): SettingsCopy[] {
    const { home, inspector } = this.#host;
    return SETTINGS_FILES.filter(({ path }) => lstatOf(join(home, path))).flatMap(({ path, variable }) => {
      const original = inspector.realPath(path, home);
      const copy = hidden.includes(original) && !isInAny(original, denied) && this.#copyOf(original);
      return copy ? { original, copy, variable } : [];
    });
  }

  #copyOf(original: string): string | undefined {
    const fingerprint = fingerprintOf(original);
    const known = this.#copies.get(original);
    if (known?.fingerprint === fingerprint && known.copy && lstatOf(known.copy)) return known.copy;
    const stats = lstatOf(original);
    if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
    const copy = attempt(() => {
      const path = join(this.#host.scratch.folder('settings'), crypto.randomUUID());
      writeFileSync(path, withoutSecrets(readFileSync(original, 'utf8').replace(/^\uFEFF/, '')));
      return path;
    });
    this.#copies.set(original, { fingerprint, copy });
    return copy;
  }
}

/** The variables that point tools to the copies. One that the user has set is left alone. */
export const copyVariables = (copies: readonly SettingsCopy[], env: Environment): Environment =>
  Object.fromEntries(
    copies.flatMap(({ variable, copy }) =>
      variable && !(env[variable] ?? env[variable.toUpperCase()]) ? [[variable, copy]] : [],
    ),
  );

/**
 * Without mounts, a tool that has no variable reads either the original or nothing. These originals show no sign of a
 * secret, so hiding them would only lose their settings.
 */
export const harmlessOriginals = (copies: readonly SettingsCopy[]): string[] =>
  copies.flatMap(({ original, variable }) => (variable || mentionsSecret(readTextOrEmpty(original)) ? [] : original));
