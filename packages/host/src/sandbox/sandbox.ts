import type { Confinement } from '@helve/core/internal';
import type { Site } from '../process/site.ts';
import type { SandboxMode, SandboxStatus } from '../types.ts';
import type { Passage } from './types.ts';

export class Sandbox {
  constructor(
    readonly mode: SandboxMode,
    readonly site: Site,
  ) {}

  async status(): Promise<SandboxStatus> {
    if (this.mode === 'off') return { kind: 'off' };
    return { kind: 'unavailable', reason: 'This build has no sandbox yet.', remedy: 'Use a later build.' };
  }

  async enter(_: Confinement): Promise<Passage> {
    return { prefix: [], descriptors: [], env: {}, sweep: () => [], hint: () => undefined };
  }

  async close(): Promise<void> {}
}
