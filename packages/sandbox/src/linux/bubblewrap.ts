// Starting bubblewrap takes longer than most commands do, so it runs only to build namespaces, which commands then
// join with nsenter. There are two layers:
//
//   the anchor   one per host: the processes, the loopback and the /dev that all commands share
//   a view       one per set of mounts, in a user namespace of its own
//
// Nothing inside takes orders, so there is nothing for a command to kill or to trick. A process in one view can
// signal one in another, but the kernel lets it neither trace it nor open its files through /proc.
import type { ChildProcess } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import {
  COMMAND_GRACE_PERIODS,
  gracePeriodScript,
  hasExited,
  isolatedBash,
  spawnHelper,
  stopHelper,
  unrefHelper,
  waitUntilReady,
} from '@helve/system';
import type { HostEnvironment } from '../host-environment.ts';
import { lstatOf, textOf } from '../paths.ts';
import { findUtility } from '../programs.ts';
import type { CommandWrapper, SandboxBackend, SandboxPlan } from '../types.ts';
import { need, Unavailable } from '../unavailable.ts';
import { Masks } from './masks.ts';
import { ANCHOR_MOUNTS, type Mounts, mountsFor } from './mounts.ts';

const VIEWS_KEPT = 8;
const CAP_SYS_ADMIN = 21n;

/**
 * As process 1 it reaps orphans, no command can kill it, and its end is the end of them all. If the agent dies, the
 * watchdog asks them to end, so this only waits for as long: a second interrupt would cut their clean-up short.
 */
const ANCHOR = `trap '' HUP INT TERM; echo ready; read; ${gracePeriodScript(COMMAND_GRACE_PERIODS, () => 'kill -0 -1')}`;

interface Holder {
  child: ChildProcess;
  /** Of the process inside the new namespaces. */
  pid: number;
}

export class Bubblewrap implements SandboxBackend {
  readonly name = 'bubblewrap';
  readonly #host: HostEnvironment;
  readonly #masks: Masks;
  readonly #programs: Record<'bwrap' | 'bash' | 'nsenter', string>;
  /** A process that joins as root keeps its capabilities, unless it gives them up. */
  readonly #dropPrivileges: string[] = [];
  /** Each view's user and mount namespaces, held open. The one used longest ago comes first. */
  readonly #views = new Map<string, number[]>();
  readonly #isAdministrator = process.getuid?.() === 0 && hasCapability(CAP_SYS_ADMIN);
  #anchor?: Holder;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(host: HostEnvironment) {
    this.#host = host;
    this.#masks = new Masks(host);
    this.#programs = {
      bwrap: need('bwrap', 'bubblewrap', host),
      bash: need('bash', 'bash', host),
      nsenter: need('nsenter', 'util-linux', host, findUtility),
    };
    if (process.getuid?.() === 0) {
      if (lstatOf(host.workspace)?.uid !== 0) {
        throw new Unavailable(
          'Root has no rights in the sandbox to a workspace of another user.',
          'Run Helve as its owner.',
        );
      }
      const setpriv = need('setpriv', 'util-linux', host, findUtility);
      this.#dropPrivileges = [setpriv, '--bounding-set=-all', '--inh-caps=-all', '--no-new-privs'];
    }
  }

  enter(plan: SandboxPlan): Promise<CommandWrapper> {
    // A path can vanish between the look and the mount. A second look then finds it gone.
    const attempt = (): Promise<CommandWrapper> => this.#enter(plan);
    const wrapper = this.#queue.then(attempt).catch(attempt);
    this.#queue = wrapper.catch(() => {});
    return wrapper;
  }

  async close(): Promise<void> {
    await this.#queue;
    this.#dropViews(0);
    const anchor = this.#anchor;
    if (anchor) await stopHelper(anchor.child, () => anchor.child.stdin?.end());
    this.#masks.close();
  }

  async #enter(plan: SandboxPlan): Promise<CommandWrapper> {
    if (!this.#anchor || hasExited(this.#anchor.child)) {
      this.#dropViews(0);
      this.#anchor = await this.#startAnchor();
    }
    const mounts = await mountsFor(plan, this.#masks, this.#host);
    const descriptors = this.#views.get(mounts.identity) ?? (await this.#buildView(this.#anchor, mounts));
    this.#views.delete(mounts.identity);
    this.#views.set(mounts.identity, descriptors);
    this.#dropViews(VIEWS_KEPT);

    const shared = [`--target=${this.#anchor.pid}`, '--pid', '--ipc', ...(plan.network ? [] : ['--net'])];
    const view = ['--user=/proc/self/fd/4', '--mount=/proc/self/fd/5'];
    // The right to join what is shared comes with the anchor's user namespace. An administrator has it already.
    const joins = this.#isAdministrator
      ? this.#join(...shared, ...view)
      : [...this.#join(...shared, '--user'), ...this.#join(...view)];
    return { prefix: [...joins, ...this.#dropPrivileges], descriptors };
  }

  async #startAnchor(): Promise<Holder> {
    const { bwrap } = this.#programs;
    // For any other user than 0, bubblewrap would nest two user namespaces to mount /dev, and neither could be joined.
    const user = ['--unshare-user', '--uid', '0', '--gid', '0'];
    const shared = ['--unshare-pid', '--as-pid-1', '--unshare-net', '--unshare-ipc'];
    const anchor = await this.#hold([bwrap, ...user, ...shared, ...ANCHOR_MOUNTS.flat()], ANCHOR);
    unrefHelper(anchor.child);
    return anchor;
  }

  async #buildView(anchor: Holder, { args }: Mounts): Promise<number[]> {
    const user = ['--unshare-user', '--uid', String(process.getuid?.()), '--gid', String(process.getgid?.())];
    const argv = [...this.#join(`--target=${anchor.pid}`, '--user', '--mount'), this.#programs.bwrap, ...user, ...args];
    const { child, pid } = await this.#hold(argv, 'echo ready; read');
    try {
      return ['user', 'mnt'].map((kind) => openSync(`/proc/${pid}/ns/${kind}`, 'r'));
    } finally {
      void stopHelper(child, () => child.stdin?.end());
    }
  }

  /** Runs bubblewrap around a script that waits for its input to close. */
  async #hold(bwrap: string[], script: string): Promise<Holder> {
    const argv = [...bwrap, '--json-status-fd', '3', '--', ...isolatedBash(this.#programs.bash, script)];
    const child = spawnHelper(argv, this.#host.env, ['pipe', 'pipe', 'pipe', 'pipe']);
    const status = new Promise<string>((resolve) => child.stdio[3]?.once('data', (chunk) => resolve(String(chunk))));
    await waitUntilReady(child);
    const pid = /"child-pid": (\d+)/.exec(await status)?.[1];
    return { child, pid: Number(pid) };
  }

  #join(...namespaces: string[]): string[] {
    return [this.#programs.nsenter, '--preserve-credentials', ...namespaces, '--'];
  }

  /** A command that is still running keeps its view alive by itself. */
  #dropViews(keep: number): void {
    for (const [identity, descriptors] of this.#views) {
      if (this.#views.size <= keep) return;
      this.#views.delete(identity);
      for (const descriptor of descriptors) closeSync(descriptor);
    }
  }
}

function hasCapability(bit: bigint): boolean {
  const effective = /^CapEff:\s*(\w+)/m.exec(textOf('/proc/self/status'))?.[1] ?? '0';
  return ((BigInt(`0x${effective}`) >> bit) & 1n) === 1n;
}
