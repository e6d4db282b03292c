import { endHelper, plainBash, spawnHelper, untilReady } from '../process/helper.ts';
import type { Site } from '../process/site.ts';
import type { Engine, Layout } from './types.ts';
import { need } from './unavailable.ts';

const NOTHING: Layout = {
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
export async function tryEngine(engine: Engine, site: Site): Promise<void> {
  const bash = need('bash', 'bash', site);
  const { prefix, descriptors } = await engine.enter(NOTHING);
  const argv = [...prefix, ...plainBash(bash, 'echo ready')];
  const child = spawnHelper(argv, site, ['ignore', 'pipe', 'pipe', 'ignore', ...descriptors]);
  await untilReady(child);
  await endHelper(child, () => {});
}
