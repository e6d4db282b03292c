// Starting bubblewrap takes longer than most commands do. So it runs only to create namespaces, and commands join them
// with nsenter. There are two layers:
//
//   - The init process, one per host, holds the process table, the loopback and the /dev that all commands share.
//   - Each distinct set of mounts has a mount namespace, inside a user namespace of its own.
//
// No process in the sandbox accepts requests, so a command has no server to kill or misuse. A command can signal a
// process that has other mounts, but the kernel does not let it trace that process or open its files through /proc.
import type { ChildProcess } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import {
  COMMAND_GRACE_PERIODS,
  findUtility,
  gracePeriodScript,
  hasExited,
  isolatedBash,
  spawnHelper,
  stopHelper,
  unrefHelper,
  waitUntilReady,
} from '@helve/system';
import type { HostEnvironment } from '../host-environment.ts';
import { lstatOf, readTextOrEmpty } from '../paths.ts';
import type {
  CommandWrapper,
  NetworkNamespace,
  Overlay,
  OverlayRequest,
  SandboxBackend,
  SandboxPlan,
} from '../types.ts';
import { requireDependency, SandboxUnavailableError } from '../unavailable.ts';
import { Masks } from './masks.ts';
import { INIT_MOUNTS, type Mounts, mountsFor } from './mounts.ts';
import { Overlays } from './overlays.ts';
import { checkBubblewrapVersion, namespaceRemedy } from './requirements.ts';

const MAX_CACHED_NAMESPACES = 8;
const CAP_SYS_ADMIN = 21n;

/**
 * The script of process 1 in the sandbox. It reaps orphans, no command can kill it, and its exit kills every process in
 * the sandbox. If the agent dies, it only waits out the grace periods: the watchdog sends the signals, and a second
 * SIGINT would interrupt a command's clean-up.
 */
const INIT_SCRIPT = `trap '' HUP INT TERM; echo ready; read; ${gracePeriodScript(COMMAND_GRACE_PERIODS, () => 'kill -0 -1')}`;

interface NamespaceHolder {
  child: ChildProcess;
  /** The id of the process inside the new namespaces. */
  pid: number;
}

export class Bubblewrap implements SandboxBackend {
  readonly name = 'bubblewrap';
  networkNamespace?: NetworkNamespace;
  readonly #host: HostEnvironment;
  readonly #masks: Masks;
  readonly #programs: Record<'bwrap' | 'bash' | 'nsenter', string>;
  /** A process that joins the namespaces as root keeps its capabilities unless it drops them. */
  readonly #dropPrivileges: string[] = [];
  /** The open user and mount namespaces for each set of mounts, with the least recently used first. */
  readonly #namespaces = new Map<string, number[]>();
  readonly #hasSysAdmin = process.getuid?.() === 0 && hasCapability(CAP_SYS_ADMIN);
  /** It is checked while the init process starts, so that it adds no wait. */
  readonly #versionProblem: Promise<Error | undefined>;
  #init?: NamespaceHolder;
  #overlays?: Overlays;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(host: HostEnvironment) {
    this.#host = host;
    this.#masks = new Masks(host);
    this.#programs = {
      bwrap: requireDependency('bwrap', 'bubblewrap', host),
      bash: requireDependency('bash', 'bash', host),
      nsenter: requireDependency('nsenter', 'util-linux', host, findUtility),
    };
    if (process.getuid?.() === 0) {
      if (lstatOf(host.workspace)?.uid !== 0) {
        throw new SandboxUnavailableError(
          'In the sandbox, root cannot access a workspace that belongs to another user.',
          'Run Helve as the owner of the workspace.',
        );
      }
      const setpriv = requireDependency('setpriv', 'util-linux', host, findUtility);
      this.#dropPrivileges = [setpriv, '--bounding-set=-all', '--inh-caps=-all', '--no-new-privs'];
    }
    this.#versionProblem = checkBubblewrapVersion(this.#programs.bwrap);
  }

  remedy(): string {
    return namespaceRemedy(this.#programs.bwrap);
  }

  wrap(plan: SandboxPlan): Promise<CommandWrapper> {
    // A path can be removed between being listed and being mounted. The second attempt then leaves it out.
    return this.#enqueue(() => this.#wrap(plan).catch(() => this.#wrap(plan)));
  }

  mountOverlays(requests: OverlayRequest[]): Promise<Overlay[]> {
    return this.#enqueue(async () => {
      const enterInit = this.#nsenter(`--target=${(await this.#runningInit()).pid}`, '--user', '--mount');
      this.#overlays ??= new Overlays(this.#host, enterInit, this.#programs.bash);
      return this.#overlays.mount(requests);
    });
  }

  afterCommand(): void {
    this.#overlays?.refreshSoon();
  }

  /** Such a command may change the user's folders, and the next command must see that. */
  async beforeUnsandboxedCommand(): Promise<void> {
    await this.#overlays?.finishRefresh();
  }

  async close(): Promise<void> {
    await this.#queue;
    this.#closeNamespaces(0);
    const init = this.#init;
    if (init) await stopHelper(init.child, () => init.child.stdin?.end());
    await this.#overlays?.close();
    this.#masks.close();
  }

  #enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(task);
    this.#queue = result.catch(() => {});
    return result;
  }

  async #runningInit(): Promise<NamespaceHolder> {
    if (!this.#init || hasExited(this.#init.child)) {
      this.#closeNamespaces(0);
      await this.#overlays?.close();
      this.#overlays = undefined;
      this.#init = await this.#startInit();
      const { pid } = this.#init;
      this.networkNamespace = { pid, enter: this.#nsenter(`--target=${pid}`, '--user', '--net') };
    }
    return this.#init;
  }

  async #wrap(plan: SandboxPlan): Promise<CommandWrapper> {
    const init = await this.#runningInit().finally(async () => {
      const problem = await this.#versionProblem;
      if (problem) throw problem;
    });
    const mounts = await mountsFor(plan, this.#masks, this.#host);
    const kinds = ['user', 'mnt', ...(plan.hasOwnLoopback ? ['net'] : [])];
    const descriptors = this.#namespaces.get(mounts.cacheKey) ?? (await this.#createNamespaces(init, mounts, kinds));
    this.#namespaces.delete(mounts.cacheKey);
    this.#namespaces.set(mounts.cacheKey, descriptors);
    this.#closeNamespaces(MAX_CACHED_NAMESPACES);

    const shared = [`--target=${init.pid}`, '--pid', '--ipc'];
    const own = ['--user=/proc/self/fd/4', '--mount=/proc/self/fd/5'];
    if (plan.hasOwnLoopback) own.push('--net=/proc/self/fd/6');
    else if (!plan.network) shared.push('--net');
    // Joining the shared namespaces requires joining their user namespace first, unless we have CAP_SYS_ADMIN.
    const joins = this.#hasSysAdmin
      ? this.#nsenter(...shared, ...own)
      : [...this.#nsenter(...shared, '--user'), ...this.#nsenter(...own)];
    const { pid } = init;
    const earlier = childrenOf(pid);
    const newOrphans = (): number[] => childrenOf(pid).filter((child) => !earlier.includes(child));
    return { prefix: [...joins, ...this.#dropPrivileges], descriptors, newOrphans };
  }

  async #startInit(): Promise<NamespaceHolder> {
    const { bwrap } = this.#programs;
    // With any user id but 0, bubblewrap nests two user namespaces to mount /dev, and neither can be joined.
    const user = ['--unshare-user', '--uid', '0', '--gid', '0'];
    const shared = ['--unshare-pid', '--as-pid-1', '--unshare-net', '--unshare-ipc'];
    const init = await this.#startHolder([bwrap, ...user, ...shared, ...INIT_MOUNTS.flat()], INIT_SCRIPT);
    unrefHelper(init.child);
    return init;
  }

  async #createNamespaces(init: NamespaceHolder, { args }: Mounts, kinds: string[]): Promise<number[]> {
    const user = ['--unshare-user', '--uid', String(process.getuid?.()), '--gid', String(process.getgid?.())];
    const argv = [
      ...this.#nsenter(`--target=${init.pid}`, '--user', '--mount'),
      this.#programs.bwrap,
      ...user,
      ...args,
    ];
    const { child, pid } = await this.#startHolder(argv, 'echo ready; read');
    try {
      return kinds.map((kind) => openSync(`/proc/${pid}/ns/${kind}`, 'r'));
    } finally {
      void stopHelper(child, () => child.stdin?.end());
    }
  }

  /** Runs a script under bubblewrap. The script keeps the new namespaces alive until its input closes. */
  async #startHolder(bwrap: string[], script: string): Promise<NamespaceHolder> {
    const argv = [...bwrap, '--json-status-fd', '3', '--', ...isolatedBash(this.#programs.bash, script)];
    const child = spawnHelper(argv, this.#host.env, ['pipe', 'pipe', 'pipe', 'pipe']);
    const status = new Promise<string>((resolve) => child.stdio[3]?.once('data', (chunk) => resolve(String(chunk))));
    await waitUntilReady(child);
    const pid = /"child-pid": (\d+)/.exec(await status)?.[1];
    return { child, pid: Number(pid) };
  }

  #nsenter(...namespaces: string[]): string[] {
    return [this.#programs.nsenter, '--preserve-credentials', ...namespaces, '--'];
  }

  /** Closes all but the `keep` most recently used. A running command keeps its own namespaces alive. */
  #closeNamespaces(keep: number): void {
    for (const [cacheKey, descriptors] of this.#namespaces) {
      if (this.#namespaces.size <= keep) return;
      this.#namespaces.delete(cacheKey);
      for (const descriptor of descriptors) closeSync(descriptor);
    }
  }
}

const childrenOf = (pid: number): number[] =>
  (readTextOrEmpty(`/proc/${pid}/task/${pid}/children`).match(/\d+/g) ?? []).map(Number);

function hasCapability(bit: bigint): boolean {
  const effective = /^CapEff:\s*(\w+)/m.exec(readTextOrEmpty('/proc/self/status'))?.[1] ?? '0';
  return ((BigInt(`0x${effective}`) >> bit) & 1n) === 1n;
}
