import { messageOf, ToolError } from '@helve/core';
import type { Confinement } from '@helve/core/guard';
import type { Site } from '../process/site.ts';
import type { SandboxMode, SandboxStatus } from '../types.ts';
import { sandboxHint } from './hints.ts';
import { Surveyor } from './layout.ts';
import { Bubblewrap } from './linux/bubblewrap.ts';
import { tryEngine } from './probe.ts';
import { createSeatbelt } from './seatbelt.ts';
import type { Engine, Passage } from './types.ts';
import { Unavailable } from './unavailable.ts';
import { sandboxVariables } from './variables.ts';

const OPEN: Passage = { prefix: [], descriptors: [], env: {}, sweep: () => [], hint: () => undefined };

const ENGINES: Partial<Record<NodeJS.Platform, (site: Site) => Engine>> = {
  linux: (site) => new Bubblewrap(site),
  darwin: createSeatbelt,
};

/** Holds commands to their confinement with whatever this system offers. */
export class Sandbox {
  readonly #mode: SandboxMode;
  readonly #site: Site;
  readonly #surveyor: Surveyor;
  #engine?: Engine;
  #status?: Promise<SandboxStatus>;

  constructor(mode: SandboxMode, site: Site) {
    this.#mode = mode;
    this.#site = site;
    this.#surveyor = new Surveyor(site);
  }

  status(): Promise<SandboxStatus> {
    this.#status ??= this.#probe();
    return this.#status;
  }

  /** Never falls back to running a command unconfined. */
  async enter(confinement: Confinement, cwd: string): Promise<Passage> {
    const status = await this.status();
    if (status.kind === 'unavailable' && (confinement.sandboxed || this.#mode === 'require')) {
      throw new ToolError(`The command did not run, as the sandbox is unavailable. ${status.reason} ${status.remedy}`);
    }
    if (!confinement.sandboxed) return OPEN;
    if (!this.#engine) throw new ToolError('The command did not run: it needs the sandbox, which is off.');

    const layout = await this.#surveyor.survey(confinement, cwd);
    return {
      ...(await this.#engine.enter(layout)),
      env: sandboxVariables(layout, this.#site),
      sweep: () => this.#surveyor.sweep(layout),
      hint: (output, outcome) => sandboxHint(output, outcome, layout, this.#site.scratch),
    };
  }

  async close(): Promise<void> {
    this.#status ??= Promise.resolve({ kind: 'off' });
    await this.#status;
    await this.#engine?.close();
    this.#surveyor.close();
  }

  async #probe(): Promise<SandboxStatus> {
    if (this.#mode === 'off') return { kind: 'off' };
    try {
      this.#engine = ENGINES[process.platform]?.(this.#site);
      if (!this.#engine) throw new Unavailable(`There is no sandbox for ${process.platform}.`, 'Run Helve in WSL 2.');
      await tryEngine(this.#engine, this.#site);
      return { kind: 'on', engine: this.#engine.name };
    } catch (error) {
      await this.#engine?.close();
      if (error instanceof Unavailable) return { kind: 'unavailable', reason: error.message, remedy: error.remedy };
      return { kind: 'unavailable', reason: `It failed to start (${messageOf(error)}).`, remedy: remedyFor(error) };
    }
  }
}

function remedyFor(error: unknown): string {
  if (/ENOSPC/.test(messageOf(error))) return 'Free some disk space, or set TMPDIR.';
  if (process.platform !== 'linux') return 'Start Helve outside any other sandbox.';
  return 'Allow unprivileged user namespaces: on Ubuntu, give bwrap an AppArmor profile; in Docker, pass --security-opt seccomp=unconfined --security-opt systempaths=unconfined.';
}
