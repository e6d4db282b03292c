// Only a process inside a network namespace can open a socket there, but the socket then works from anywhere. So the
// relay, which is this program's own runtime with a short script, enters the sandbox's network namespace and exchanges
// listening sockets with us. It joins no other part of the sandbox, so commands can neither see nor signal it.
import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Server } from 'node:net';
import type { Destination } from '@helve/core/guard';
import { hasExited, stopHelper } from '@helve/system';
import type { NetworkNamespace } from '../types.ts';

/** It is text so that it needs no file of its own, in a bundle or a compiled binary. */
const SCRIPT = `
require('node:fs').writeFile('/proc/self/comm', 'helve-relay', () => {});
const net = require('node:net');
const forwarded = new Map();
const actions = {
  ready: (_, reply) => reply(),
  listen({ host, port }, reply) {
    const server = net.createServer().on('error', (error) => reply(error.code));
    server.listen(port, host, () => reply(undefined, server, () => server.close()));
  },
  forward({ host, port }, reply, server) {
    forwarded.set(port, server);
    server.on('error', () => {}).on('connection', (outside) => {
      const inside = net.connect({ host, port });
      for (const [from, to] of [[outside, inside], [inside, outside]]) {
        from.allowHalfOpen = true;
        from.setNoDelay(true).on('error', () => to.destroy()).pipe(to);
      }
    });
    reply();
  },
  stopForwarding({ port }, reply) {
    forwarded.get(port)?.close();
    reply();
  },
};
process.on('disconnect', () => process.exit());
process.on('message', ({ id, action, address }, server) =>
  actions[action](address, (error, handle, sent) => process.send({ id, error }, handle, sent), server));
`;

/** These make a compiled Bun program or an Electron app act as its plain runtime. */
const RUNTIME_VARIABLES = { BUN_BE_BUN: '1', ELECTRON_RUN_AS_NODE: '1' };
const REPLY_TIMEOUT_MS = 20_000;

type Reply = (error?: string, server?: Server) => void;

export class Relay {
  readonly #child: ChildProcess;
  readonly #pending = new Map<number, Reply>();
  #requests = 0;

  constructor({ enter: [program = '', ...args] }: NetworkNamespace) {
    // The running executable is used, and not its path, where a command may have put another program.
    const executable = openSync('/proc/self/exe', 'r');
    try {
      this.#child = spawn(program, [...args, '/proc/self/fd/4', '-e', SCRIPT], {
        cwd: '/',
        env: RUNTIME_VARIABLES,
        stdio: ['ignore', 'ignore', 'ignore', 'ipc', executable],
        detached: true,
      });
    } finally {
      closeSync(executable);
    }
    const failAll = (): void => {
      for (const reply of this.#pending.values()) reply('the relay stopped');
    };
    this.#child.on('error', failAll).on('exit', failAll);
    this.#child.on('message', ({ id, error }: { id: number; error?: string }, server) =>
      this.#pending.get(id)?.(error, server as Server),
    );
    this.#child.unref();
    // Only under Node does the channel keep the program alive, and have this method.
    this.#child.channel?.unref?.();
  }

  get hasExited(): boolean {
    return hasExited(this.#child);
  }

  async ready(): Promise<void> {
    await this.#request('ready');
  }

  /** Returns a server that listens inside the sandbox. It keeps working after the relay has stopped. */
  async listen(address: Destination): Promise<Server> {
    const server = await this.#request('listen', address);
    if (!server) throw new Error('this runtime cannot pass a socket between processes');
    return server;
  }

  /** Makes the relay accept a server's connections, and join each to an address inside the sandbox. */
  async forward(server: Server, address: Destination): Promise<void> {
    await this.#request('forward', address, server);
  }

  async stopForwarding(address: Destination): Promise<void> {
    await this.#request('stopForwarding', address);
  }

  stop(): Promise<void> {
    return stopHelper(this.#child, () => this.#child.kill('SIGKILL'));
  }

  #request(action: string, address?: Destination, server?: Server): Promise<Server | undefined> {
    const id = this.#requests++;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reply('the relay did not answer'), REPLY_TIMEOUT_MS);
      const reply: Reply = (error, received) => {
        clearTimeout(timer);
        this.#pending.delete(id);
        if (error) reject(new Error(error));
        else resolve(received);
      };
      this.#pending.set(id, reply);
      this.#child.send({ id, action, address }, server, (error) => error && reply(error.message));
    });
  }
}
