import { join } from 'node:path';
import type { Environment } from '@helve/system';
import type { HostEnvironment } from './host-environment.ts';
import { isInAny } from './paths.ts';
import type { SandboxPlan } from './types.ts';

/**
 * Tools that fail when their cache is read-only. `downloads` marks a cache that cannot be filled again without the
 * network: while that is closed, the user's own is more use read-only than an empty one would be.
 */
const CACHES: { variable: string; usual: string; downloads?: boolean }[] = [
  { variable: 'npm_config_cache', usual: '.npm' },
  { variable: 'BUN_INSTALL_CACHE_DIR', usual: '.bun/install/cache', downloads: true },
  { variable: 'YARN_CACHE_FOLDER', usual: '.cache/yarn', downloads: true },
  { variable: 'PIP_CACHE_DIR', usual: '.cache/pip', downloads: true },
  { variable: 'GOMODCACHE', usual: 'go/pkg/mod', downloads: true },
  { variable: 'UV_CACHE_DIR', usual: '.cache/uv' },
  { variable: 'GOCACHE', usual: '.cache/go-build' },
  { variable: 'CCACHE_DIR', usual: '.cache/ccache' },
  { variable: 'ZIG_GLOBAL_CACHE_DIR', usual: '.cache/zig' },
];

/** With no network, npm would try again for over a minute before it said so. */
const NO_RETRIES: Environment = { npm_config_fetch_retries: '0', PIP_RETRIES: '0', CARGO_NET_RETRY: '0' };

/** What makes everyday tools work in the sandbox, or fail at once. */
export function sandboxVariables(plan: SandboxPlan, host: HostEnvironment): Environment {
  // As root, tar would give each file its stored owner, which it cannot do here.
  const tar = process.getuid?.() === 0 && { TAR_OPTIONS: host.env.TAR_OPTIONS ?? '--no-same-owner' };
  return { ...movedCaches(plan, host), ...(!plan.network && NO_RETRIES), ...tar };
}

/** They go to the temporary folder. Making them writable would let a command poison other projects. */
function movedCaches({ network, writable }: SandboxPlan, { env, home, scratch }: HostEnvironment): Environment {
  const moved = CACHES.filter(({ variable, usual, downloads }) => {
    const current = env[variable] ?? env[variable.toUpperCase()] ?? join(home, usual);
    return (network || !downloads) && !isInAny(current, writable);
  });
  return Object.fromEntries(moved.map(({ variable }) => [variable, join(scratch.tempDir, 'cache', variable)]));
}
