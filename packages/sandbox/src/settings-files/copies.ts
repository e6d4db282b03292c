import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isInAny } from '@helve/core/guard';
import { attempt, type Environment } from '@helve/system';
import { type HostEnvironment, unlessSet } from '../host-environment.ts';
import { fingerprintOf, lstatOf, readTextOrEmpty } from '../paths.ts';
import type { SettingsCopy } from '../types.ts';
import { mentionsSecret, withoutSecrets } from './redact.ts';
import { redactMavenXml, redactProperties } from './redact-jvm.ts';

interface SettingsFile extends Pick<SettingsCopy, 'variable' | 'isRequired'> {
  path: string;
  redact?(text: string): string;
}

/** Files in the home folder that hold both credentials and settings. The policy lists them as credential stores. */
const SETTINGS_FILES: SettingsFile[] = [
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
  { path: '.m2/settings.xml', redact: redactMavenXml, isRequired: true },
  { path: '.m2/settings-security.xml', redact: redactMavenXml },
  { path: '.gradle/gradle.properties', redact: redactProperties, isRequired: true },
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
    return SETTINGS_FILES.filter(({ path }) => lstatOf(join(home, path))).flatMap(
      ({ path, redact = withoutSecrets, ...use }) => {
        const original = inspector.realPath(path, home);
        const copy = hidden.includes(original) && !isInAny(original, denied) && this.#copyOf(original, redact);
        return copy ? { original, copy, ...use } : [];
      },
    );
  }

  #copyOf(original: string, redact: (text: string) => string): string | undefined {
    const fingerprint = fingerprintOf(original);
    const known = this.#copies.get(original);
    if (known?.fingerprint === fingerprint && known.copy && lstatOf(known.copy)) return known.copy;
    const stats = lstatOf(original);
    if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
    const copy = attempt(() => {
      const path = join(this.#host.scratch.folder('settings'), crypto.randomUUID());
      writeFileSync(path, redact(readFileSync(original, 'utf8').replace(/^\uFEFF/, '')));
      return path;
    });
    this.#copies.set(original, { fingerprint, copy });
    return copy;
  }
}

/** The variables that point tools to the copies. One that the user has set is left alone. */
export const copyVariables = (copies: readonly SettingsCopy[], env: Environment): Environment =>
  unlessSet(Object.fromEntries(copies.flatMap(({ variable, copy }) => (variable ? [[variable, copy]] : []))), env);

/**
 * Without mounts, a tool that has no variable reads either the original or nothing. It keeps an original that it cannot
 * start without, or that shows no sign of a secret.
 */
export const visibleOriginals = (copies: readonly SettingsCopy[]): string[] =>
  copies
    .filter(
      ({ original, variable, isRequired }) => isRequired || !(variable || mentionsSecret(readTextOrEmpty(original))),
    )
    .map(({ original }) => original);
