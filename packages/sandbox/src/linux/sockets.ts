import { isWithin } from '@helve/core';
import type { HostEnvironment } from '../host-environment.ts';
import { isInAny, lstatOf, textOf } from '../paths.ts';
import type { SandboxPlan } from '../types.ts';

/**
 * The sockets that the machine's programs listen on. A read-only mount does not stop a connection, so each must be
 * covered. Those in the project are the project's own, and stay.
 */
export function hostSockets({ folders }: SandboxPlan, { env, home, scratch, inspector }: HostEnvironment): string[] {
  const listed = textOf('/proc/net/unix').match(/(?<= \d+ )\/.*/g) ?? [];
  // In a container these come from outside, and are not listed.
  const named = [env.SSH_AUTH_SOCK, env.DOCKER_HOST?.replace('unix://', '')].filter((path) => path !== undefined);
  const own = [scratch.root, ...folders.filter((folder) => !isWithin(home, folder))];
  return [...new Set([...listed, ...named])]
    .filter((path) => !isWithin(path, '/run') && lstatOf(path))
    .map((path) => inspector.realPath(path, '/'))
    .filter((path) => lstatOf(path)?.isSocket() && !isInAny(path, own));
}
