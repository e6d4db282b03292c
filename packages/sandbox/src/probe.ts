import { isolatedBash, spawnHelper, stopHelper, waitUntilReady } from '@helve/system';
import type { HostEnvironment } from './host-environment.ts';
import type { SandboxBackend, SandboxPlan } from './types.ts';
import { need } from './unavailable.ts';

const NOTHING: SandboxPlan = {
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

/** Runs a command the whole way in. Having the programs installed does not show that the kernel allows it. */
export async function probeBackend(backend: SandboxBackend, host: HostEnvironment): Promise<void> {
  const bash = need('bash', 'bash', host);
  const { prefix, descriptors } = await backend.enter(NOTHING);
  const argv = [...prefix, ...isolatedBash(bash, 'echo ready')];
  const child = spawnHelper(argv, host.env, ['ignore', 'pipe', 'pipe', 'ignore', ...descriptors]);
  await waitUntilReady(child);
  await stopHelper(child, () => {});
}
