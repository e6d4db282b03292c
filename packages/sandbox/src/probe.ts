import { isolatedBash, spawnHelper, stopHelper, waitUntilReady } from '@helve/system';
import type { HostEnvironment } from './host-environment.ts';
import type { SandboxBackend, SandboxPlan } from './types.ts';
import { requireDependency } from './unavailable.ts';

const EMPTY_PLAN: SandboxPlan = {
  folders: [],
  writable: [],
  readOnly: [],
  pinned: [],
  hidden: [],
  searched: [],
  copied: [],
  network: false,
  repositories: [],
};

/** Runs a trivial command in the sandbox, because the kernel may forbid it even if all its programs are installed. */
export async function probeBackend(backend: SandboxBackend, host: HostEnvironment): Promise<void> {
  const bash = requireDependency('bash', 'bash', host);
  const { prefix, descriptors } = await backend.wrap(EMPTY_PLAN);
  const argv = [...prefix, ...isolatedBash(bash, 'echo ready')];
  const child = spawnHelper(argv, host.env, ['ignore', 'pipe', 'pipe', 'ignore', ...descriptors]);
  await waitUntilReady(child);
  await stopHelper(child, () => {});
}
