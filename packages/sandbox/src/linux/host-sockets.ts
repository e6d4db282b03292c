import { isInAny, isWithin } from '@helve/core/guard';
import type { HostEnvironment } from '../host-environment.ts';
import { lstatOf, readTextOrEmpty } from '../paths.ts';
import type { SandboxPlan } from '../types.ts';

/**
 * Lists the Unix sockets that programs outside the sandbox listen on. A read-only mount does not prevent a connection,
 * so each must be hidden. Sockets inside the project stay visible.
 */
export function hostSockets({ folders }: SandboxPlan, { env, home, scratch, inspector }: HostEnvironment): string[] {
  const listed = readTextOrEmpty('/proc/net/unix').match(/(?<= \d+ )\/.*/g) ?? [];
  // In a container, these sockets come from outside, so /proc/net/unix does not list them.
  const named = [env.SSH_AUTH_SOCK, env.DOCKER_HOST?.replace('unix://', '')].filter((path) => path !== undefined);
  const own = [scratch.root, ...folders.filter((folder) => !isWithin(home, folder))];
  return [...new Set([...listed, ...named])]
    .filter((path) => !isWithin(path, '/run') && lstatOf(path))
    .map((path) => inspector.realPath(path, '/'))
    .filter((path) => lstatOf(path)?.isSocket() && !isInAny(path, own));
}
