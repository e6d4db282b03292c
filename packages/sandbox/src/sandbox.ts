import { messageOf, ToolError } from '@helve/core';
import type { Confinement } from '@helve/core/guard';
import { sandboxHint } from './hints.ts';
import type { HostEnvironment } from './host-environment.ts';
import { Bubblewrap } from './linux/bubblewrap.ts';
import type { SandboxNetwork } from './network/network.ts';
import { SandboxPlanner } from './planner.ts';
import { probeBackend } from './probe.ts';
import { createSeatbelt } from './seatbelt.ts';
import { ToolFolders } from './tool-folders/tool-folders.ts';
import type { PreparedSandbox, SandboxBackend, SandboxMode, SandboxStatus } from './types.ts';
import { SandboxUnavailableError } from './unavailable.ts';
import { sandboxVariables } from './variables.ts';

const UNCONFINED: PreparedSandbox = { prefix: [], descriptors: [], env: {}, cleanUp: () => [], hint: () => undefined };

const BACKENDS: Partial<Record<NodeJS.Platform, (host: HostEnvironment) => SandboxBackend>> = {
  linux: (host) => new Bubblewrap(host),
  darwin: createSeatbelt,
};

/** Enforces the confinement of commands with this operating system's backend. */
export class Sandbox {
  readonly #mode: SandboxMode;
  readonly #host: HostEnvironment;
  readonly #planner: SandboxPlanner;
  #backend?: SandboxBackend;
  #toolFolders?: ToolFolders;
  #status?: Promise<SandboxStatus>;
  #network?: SandboxNetwork;
  #opening?: Promise<void>;

  constructor(mode: SandboxMode, host: HostEnvironment) {
    this.#mode = mode;
    this.#host = host;
    this.#planner = new SandboxPlanner(host);
  }

  status(): Promise<SandboxStatus> {
    this.#status ??= this.#probe();
    return this.#status;
  }

  /** The ports of background jobs that are bridged to the machine's loopback. */
  get jobPorts(): number[] {
    return this.#network?.jobPorts ?? [];
  }

  /** Starts to open the proxy for a command that is about to be prepared, so that other work can overlap with that. */
  warmUp(confinement: Confinement): void {
    const gate = confinement.sandboxed && confinement.proxy;
    if (gate) this.#opening = this.#currentNetwork().then((network) => network.open(gate));
  }

  /**
   * Prepares the sandbox for one command. It throws rather than let a command that needs the sandbox run without it.
   */
  async prepare(confinement: Confinement, cwd: string): Promise<PreparedSandbox> {
    const status = await this.status();
    if (status.kind === 'unavailable' && (confinement.sandboxed || this.#mode === 'require')) {
      throw new ToolError(`The command did not run, as the sandbox is unavailable. ${status.reason} ${status.remedy}`);
    }
    if (!confinement.sandboxed) {
      await this.#backend?.beforeUnsandboxedCommand?.();
      return UNCONFINED;
    }
    if (!this.#backend) throw new ToolError('The command did not run: it needs the sandbox, which is off.');

    const plan = await this.#planner.plan(confinement, cwd);
    const { proxy } = confinement;
    plan.hasOwnLoopback = !proxy && !plan.network && (plan.isInPlanMode || this.#network?.hasLocalPorts);
    this.#toolFolders ??= new ToolFolders(this.#host, this.#backend, plan.hidden);
    plan.toolFolders = await this.#toolFolders.plan(plan);
    const wrapper = await this.#backend.wrap(plan);
    const network = proxy && (await (await this.#currentNetwork()).prepare(proxy));
    return {
      ...wrapper,
      network,
      env: { ...sandboxVariables(plan, this.#host), ...network?.env },
      cleanUp: () => {
        this.#backend?.afterCommand?.();
        network?.command.end();
        return [...this.#planner.cleanUp(plan), ...(network?.command.takeNotices() ?? [])];
      },
      hint: (output, outcome) => {
        const refusals = network?.command.takeRefusals() ?? [];
        // What the proxy did is a fact, so it replaces any guess about the network.
        const assumed = refusals.length > 0 || network?.command.hasReachedMachine ? { ...plan, network: true } : plan;
        const ending = { ...outcome, isJob: network?.command.job !== undefined };
        const guess = sandboxHint(output, ending, assumed, this.#host.scratch, this.#backend?.networkNamespace);
        return [...refusals, guess].join(' ').trim() || undefined;
      },
    };
  }

  async close(): Promise<void> {
    this.#status ??= Promise.resolve({ kind: 'off' });
    await this.#status;
    await this.#opening;
    await this.#network?.close();
    await this.#backend?.close();
    this.#toolFolders?.close();
    this.#planner.close();
  }

  /** Loads the network code on first use. If the sandbox has started again, the ports must be opened again too. */
  async #currentNetwork(): Promise<SandboxNetwork> {
    const [{ SandboxNetwork }] = await Promise.all([import('./network/network.ts'), this.status()]);
    const namespace = this.#backend?.networkNamespace;
    if (this.#network && this.#network.namespace === namespace) return this.#network;
    void this.#network?.close();
    this.#network = new SandboxNetwork(namespace, this.#host.env);
    return this.#network;
  }

  async #probe(): Promise<SandboxStatus> {
    if (this.#mode === 'off') return { kind: 'off' };
    try {
      this.#backend = BACKENDS[process.platform]?.(this.#host);
      if (!this.#backend)
        throw new SandboxUnavailableError(`There is no sandbox for ${process.platform}.`, 'Run Helve in WSL 2.');
      await probeBackend(this.#backend, this.#host);
      return { kind: 'on', engine: this.#backend.name };
    } catch (error) {
      await this.#backend?.close();
      if (error instanceof SandboxUnavailableError)
        return { kind: 'unavailable', reason: error.message, remedy: error.remedy };
      return {
        kind: 'unavailable',
        reason: `It failed to start (${messageOf(error)}).`,
        remedy: remedyFor(error, this.#backend),
      };
    }
  }
}

function remedyFor(error: unknown, backend?: SandboxBackend): string {
  if (/^ENOSPC/.test(messageOf(error))) return 'Free some disk space, or set TMPDIR.';
  return backend?.remedy?.() ?? 'Start Helve outside any other sandbox.';
}
