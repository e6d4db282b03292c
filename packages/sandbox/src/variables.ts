import { join } from 'node:path';
import type { Environment } from '@helve/system';
import type { HostEnvironment } from './host-environment.ts';
import { isInAny } from './paths.ts';
import type { SandboxPlan } from './types.ts';

/**
 * The caches of tools that fail when their cache is read-only. `downloads` marks a cache that needs the network to be
 * filled. Without the network, the user's read-only cache is more useful than an empty one, so it is not moved.
 */
const CACHES: { variable: string; defaultPath: string; downloads?: boolean }[] = [
  { variable: 'npm_config_cache', defaultPath: '.npm' },
  { variable: 'BUN_INSTALL_CACHE_DIR', defaultPath: '.bun/install/cache', downloads: true },
  { variable: 'YARN_CACHE_FOLDER', defaultPath: '.cache/yarn', downloads: true },
  { variable: 'PIP_CACHE_DIR', defaultPath: '.cache/pip', downloads: true },
  { variable: 'GOMODCACHE', defaultPath: 'go/pkg/mod', downloads: true },
  { variable: 'UV_CACHE_DIR', defaultPath: '.cache/uv' },
  { variable: 'GOCACHE', defaultPath: '.cache/go-build' },
  { variable: 'CCACHE_DIR', defaultPath: '.cache/ccache' },
  { variable: 'ZIG_GLOBAL_CACHE_DIR', defaultPath: '.cache/zig' },
];

/** Without these, npm retries for over a minute before it reports that there is no network. */
const NO_RETRIES: Environment = { npm_config_fetch_retries: '0', PIP_RETRIES: '0', CARGO_NET_RETRY: '0' };

/** Returns the environment variables that make common tools either work in the sandbox or fail quickly. */
export function sandboxVariables(plan: SandboxPlan, host: HostEnvironment): Environment {
  // As root, tar tries to restore the owner of each file, which the sandbox does not allow.
  const tar = process.getuid?.() === 0 && { TAR_OPTIONS: host.env.TAR_OPTIONS ?? '--no-same-owner' };
  return { ...movedCaches(plan, host), ...(!plan.network && NO_RETRIES), ...tar };
}

/** Moves caches to the temporary folder. If the real ones were writable, a command could tamper with other projects. */
function movedCaches({ network, writable }: SandboxPlan, { env, home, scratch }: HostEnvironment): Environment {
  const moved = CACHES.filter(({ variable, defaultPath, downloads }) => {
    const current = env[variable] ?? env[variable.toUpperCase()] ?? join(home, defaultPath);
    return (network || !downloads) && !isInAny(current, writable);
  });
  return Object.fromEntries(moved.map(({ variable }) => [variable, join(scratch.tempDir, 'cache', variable)]));
}
