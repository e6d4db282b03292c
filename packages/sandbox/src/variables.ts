import { join } from 'node:path';
import type { Environment, Repository } from '@helve/system';
import { type HostEnvironment, unlessSet } from './host-environment.ts';
import { lstatOf, readTextOrEmpty } from './paths.ts';
import { seatbeltVariables } from './seatbelt.ts';
import { copyVariables } from './settings-files/copies.ts';
import type { SandboxPlan } from './types.ts';

/** Without these, npm retries for over a minute before it reports that there is no network. */
const NO_RETRIES: Environment = { npm_config_fetch_retries: '0', PIP_RETRIES: '0', CARGO_NET_RETRY: '0' };
/** Through the proxy, a retry can succeed. There are few and they are quick, because a refusal is retried too. */
const QUICK_RETRIES: Environment = {
  npm_config_fetch_retry_mintimeout: '500',
  npm_config_fetch_retry_maxtimeout: '2000',
  PIP_RETRIES: '2',
  CARGO_NET_RETRY: '2',
};

/** A check for a newer version would ask the user about a host, for a command that needs no network. */
const NO_UPDATE_CHECKS: Environment = {
  npm_config_update_notifier: 'false',
  NO_UPDATE_NOTIFIER: '1',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
};

/** Returns the environment variables that make common tools either work in the sandbox or fail quickly. */
export function sandboxVariables(plan: SandboxPlan, host: HostEnvironment): Environment {
  // As root, tar tries to restore the owner of each file, which the sandbox does not allow.
  const tar = process.getuid?.() === 0 && { TAR_OPTIONS: host.env.TAR_OPTIONS ?? '--no-same-owner' };
  // Only Linux can mount a copy over its original.
  const copies = process.platform !== 'linux' && copyVariables(plan.settingsCopies ?? [], host.env);
  return {
    ...plan.toolFolders?.variables,
    ...copies,
    ...lfsVariables(plan, host),
    ...(plan.usesProxy ? unlessSet(QUICK_RETRIES, host.env) : !plan.network && NO_RETRIES),
    ...unlessSet(NO_UPDATE_CHECKS, host.env),
    ...tar,
    ...(process.platform === 'darwin' && seatbeltVariables(plan, host.env, host.scratch.tempDir)),
  };
}

/**
 * The filter of Git LFS stores each file that it reads, even for `git status`. A read-only command cannot write to the
 * git folder, so it gets a temporary store.
 */
function lfsVariables({ writable, repositories }: SandboxPlan, { env, scratch }: HostEnvironment): Environment {
  if (writable.length > 0 || !repositories.some(usesLfs)) return {};
  // This is how git passes `-c` to its child processes. Unlike GIT_CONFIG_COUNT, it works before git 2.31.
  const setting = `'lfs.storage=${join(scratch.tempDir, 'lfs').replaceAll("'", "'\\''")}'`;
  return { GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS, setting].filter(Boolean).join(' ') };
}

const usesLfs = ({ top, commonDir }: Repository): boolean =>
  lstatOf(`${commonDir}/lfs`) !== undefined || readTextOrEmpty(`${top}/.gitattributes`).includes('filter=lfs');
