import { messageOf } from '@helve/core';
import { codeOf } from '@helve/system';
import type { NetworkNamespace } from '../types.ts';
import type { CommandNetwork } from './command-network.ts';
import { type Listener, listenersOf, socketsOf } from './listeners.ts';
import { Relay } from './relay.ts';
import { listenOnMachine } from './sockets.ts';

const POLL_MS = 300;

/** Bridges the ports that background jobs listen on to the machine's loopback. The relay runs only while there is one. */
export class JobPorts {
  readonly #namespace: NetworkNamespace;
  /** Each running job, with a function that lists its processes. */
  readonly #jobs = new Map<CommandNetwork, () => number[]>();
  readonly #bridged = new Map<number, Listener & { job: CommandNetwork }>();
  /** The inodes of the listeners at the last update. Finding an owner is slow, so it is done once for each. */
  #seen = new Set<string>();
  #relay?: Relay;
  #timer?: ReturnType<typeof setTimeout>;
  #updating: Promise<void> = Promise.resolve();

  constructor(namespace: NetworkNamespace) {
    this.#namespace = namespace;
  }

  get ports(): number[] {
    return [...this.#bridged.keys()].sort((a, b) => a - b);
  }

  watch(job: CommandNetwork, processes: () => number[]): void {
    this.#jobs.set(job, processes);
    job.signal.addEventListener('abort', () => {
      this.#jobs.delete(job);
      void this.update();
    });
    void this.update();
  }

  update(): Promise<void> {
    this.#updating = this.#updating.then(async () => {
      clearTimeout(this.#timer);
      await this.#update();
      if (this.#jobs.size > 0) this.#timer = setTimeout(() => this.update(), POLL_MS).unref();
    });
    return this.#updating;
  }

  close(): Promise<void> {
    this.#jobs.clear();
    return this.update();
  }

  async #update(): Promise<void> {
    if (this.#relay?.hasExited) {
      this.#relay = undefined;
      for (const { inode } of this.#bridged.values()) this.#seen.delete(inode);
      this.#bridged.clear();
    }
    const listeners = this.#jobs.size > 0 ? listenersOf(this.#namespace.pid) : [];
    const added = listeners.filter(({ inode }) => !this.#seen.has(inode));
    this.#seen = new Set(listeners.map(({ inode }) => inode));

    for (const { host, port, inode, job } of this.#bridged.values()) {
      if (this.#seen.has(inode) && this.#jobs.has(job)) continue;
      // If the relay has failed, the port is closed already.
      await this.#relay?.stopForwarding({ host, port }).catch(() => {});
      this.#bridged.delete(port);
    }
    for (const [job, processes] of added.length > 0 ? this.#jobs : []) {
      const own = socketsOf(processes());
      for (const listener of added) if (own.has(listener.inode)) await this.#bridge(listener, job);
    }
    if (this.#bridged.size > 0) return;
    await this.#relay?.stop();
    this.#relay = undefined;
  }

  async #bridge(listener: Listener, job: CommandNetwork): Promise<void> {
    const { host, port } = listener;
    if (this.#bridged.has(port)) return;
    try {
      this.#relay ??= new Relay(this.#namespace);
      await this.#relay.ready();
      const server = await listenOnMachine(port);
      try {
        // Until the relay has taken over, a connection may arrive here, where it cannot be served.
        server.on('connection', (socket) => socket.destroy());
        await this.#relay.forward(server, { host, port });
      } finally {
        server.close();
      }
      this.#bridged.set(port, { ...listener, job });
      job.notify(`The user can reach this job at localhost:${port}.`);
    } catch (error) {
      const cause = codeOf(error) === 'EADDRINUSE' ? 'another program on the machine uses it' : messageOf(error);
      job.notify(`Commands can reach port ${port}, but the user cannot: ${cause}. For the user, choose another port.`);
    }
  }
}
