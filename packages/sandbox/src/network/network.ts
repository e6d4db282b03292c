import type { Server as HttpServer } from 'node:http';
import type { AddressInfo, Server, Socket } from 'node:net';
import { messageOf } from '@helve/core';
import type { NetworkGate } from '@helve/core/guard';
import type { Environment } from '@helve/system';
import type { NetworkNamespace, PreparedNetwork } from '../types.ts';
import { CommandNetwork } from './command-network.ts';
import { JobPorts } from './job-ports.ts';
import { Relay } from './relay.ts';
import { dial, LOOPBACK, listenOnMachine, splice } from './sockets.ts';
import { proxyVariables } from './variables.ts';

const LOOPBACK_ADDRESSES = [LOOPBACK, '::1'];
/** The key of the proxy among the listening ports. The system chooses its real port. */
const ANY_PORT = 0;

/** The proxy and the bridged ports of one sandbox. Without a namespace, commands use the machine's own loopback. */
export class SandboxNetwork {
  readonly namespace: NetworkNamespace | undefined;
  readonly #env: Environment;
  readonly #jobPorts: JobPorts | undefined;
  /** Only commands that may use the proxy learn this, although every command can connect to it. */
  readonly #password = crypto.randomUUID();
  readonly #commands = new Map<string, CommandNetwork>();
  /** The servers for each port in the sandbox. A port that could not be opened has none, and is not tried again. */
  readonly #ports = new Map<number, Server[]>();
  /** Why ports could not be opened. The next command reports them. */
  readonly #failures: string[] = [];
  readonly #sockets = new Set<Socket>();
  /** Stands for the ended commands, whose remaining processes can still reach the hosts that the rules allow. */
  #endedCommand?: CommandNetwork;
  #proxy?: Promise<HttpServer>;
  #opening: Promise<void> = Promise.resolve();
  #started = 0;

  constructor(namespace: NetworkNamespace | undefined, env: Environment) {
    this.namespace = namespace;
    this.#env = env;
    this.#jobPorts = namespace && new JobPorts(namespace);
  }

  get jobPorts(): number[] {
    return this.#jobPorts?.ports ?? [];
  }

  /** Whether any port in the sandbox leads to a server on the machine. */
  get hasLocalPorts(): boolean {
    return [...this.#ports.keys()].some((port) => port !== ANY_PORT);
  }

  /** Opens the proxy's port and the allowed local ports, unless they are open. It never rejects. */
  open({ localPorts }: NetworkGate): Promise<void> {
    this.#opening = this.#opening.then(() => this.#open([ANY_PORT, ...(this.namespace ? localPorts : [])]));
    return this.#opening;
  }

  /** If the proxy cannot be opened, the command still runs, with no network and a notice that says why. */
  async prepare(gate: NetworkGate): Promise<PreparedNetwork> {
    await this.open(gate);
    const user = `command${++this.#started}`;
    const command = new CommandNetwork(gate);
    this.#commands.set(user, command);
    command.signal.addEventListener('abort', () => this.#commands.delete(user));
    this.#endedCommand ??= new CommandNetwork(gate);
    this.#endedCommand.end();

    for (const failure of this.#failures.splice(0)) command.notify(failure);
    const address = this.#ports.get(ANY_PORT)?.[0]?.address() as AddressInfo | undefined;
    return {
      command,
      env: address ? proxyVariables(`http://${user}:${this.#password}@${LOOPBACK}:${address.port}`, this.#env) : {},
      runAsJob: (id, processes) => {
        command.job = id;
        if (gate.bridgesJobPorts) this.#jobPorts?.watch(command, processes);
      },
      updateJobPorts: async () => this.#jobPorts?.update(),
    };
  }

  async close(): Promise<void> {
    await this.#opening;
    for (const command of this.#commands.values()) command.end();
    for (const server of [...this.#ports.values()].flat()) server.close();
    for (const socket of this.#sockets) socket.destroy();
    await this.#jobPorts?.close();
  }

  async #open(ports: readonly number[]): Promise<void> {
    let relay: Relay | undefined;
    const listen = async (host: string, port: number): Promise<Server> => {
      relay ??= this.namespace && new Relay(this.namespace);
      const server = await (relay?.listen({ host, port }) ?? listenOnMachine(port));
      return server
        .unref()
        .on('error', () => {})
        .on('connection', (socket) => this.#accept(socket, port));
    };
    for (const port of ports.filter((each) => !this.#ports.has(each))) {
      try {
        const server = await listen(LOOPBACK, port);
        // The system may have no IPv6.
        const ipv6 = port === ANY_PORT ? [] : await listen('::1', port).catch(() => []);
        this.#ports.set(port, [server, ipv6].flat());
      } catch (error) {
        const name = port === ANY_PORT ? 'its network proxy' : `localhost:${port}`;
        this.#ports.set(port, []);
        this.#failures.push(`The sandbox could not open ${name} (${messageOf(error)}).`);
      }
    }
    void relay?.stop();
  }

  #accept(socket: Socket, port: number): void {
    this.#sockets.add(socket);
    socket.allowHalfOpen = true;
    socket.setNoDelay(true).on('error', () => {});
    socket.on('close', () => this.#sockets.delete(socket));
    const served =
      port === ANY_PORT
        ? this.#loadProxy().then((proxy) => proxy.emit('connection', socket))
        : dial(LOOPBACK_ADDRESSES, port).then((server) => splice(socket, server));
    served.catch(() => socket.destroy());
  }

  /** Most commands never connect, so the HTTP server is loaded only when one does. */
  #loadProxy(): Promise<HttpServer> {
    const commandOf = (credentials: string): CommandNetwork | undefined => {
      const [user = '', password] = credentials.split(':');
      return password === this.#password ? (this.#commands.get(user) ?? this.#endedCommand) : undefined;
    };
    this.#proxy ??= import('./proxy.ts').then(({ createProxy }) => createProxy({ env: this.#env, commandOf }));
    return this.#proxy;
  }
}
