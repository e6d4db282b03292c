// The SDK's own stdio transport ends only the first process (`npx`, not the server under it), leaves even that one
// running if we are killed, and does not say why a server ended.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lastChars, messageOf } from '@helve/core';
import { codeOf, type Environment, markVariables, newMark, Watchdog } from '@helve/system';
import { type JSONRPCMessage, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import type { LocalConfig } from './config.ts';
import { MessageReader } from './reader.ts';

const STDERR_KEPT = 8000;
const STDERR_SHOWN = 500;
const STACK_FRAME = /^\s+at .*\n/gm;
/** How long a server gets to leave by itself. */
const GRACE_MS = 300;

/** A local server. It ends, with all that it started, when it is closed or this process dies. */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the server is gone, once it is. */
  ending?: string;
  readonly #config: LocalConfig;
  readonly #place: { cwd: string; env: Environment };
  readonly #reader = new MessageReader();
  readonly #mark = newMark();
  #stderr = '';
  #child?: ChildProcessWithoutNullStreams;
  #stop?: () => Promise<void>;
  #closing?: Promise<void>;

  constructor(config: LocalConfig, cwd: string, inherited: Environment) {
    this.#config = config;
    this.#place = { cwd: resolve(cwd, config.cwd), env: { ...inherited, ...config.env, ...markVariables(this.#mark) } };
  }

  /** The end of the server's log, as a sentence to add to a failure. */
  get lastWords(): string {
    const log = lastChars(this.#stderr.replace(STACK_FRAME, '').trim(), STDERR_SHOWN);
    return log && ` Its log ends: ${log}`;
  }

  async start(): Promise<void> {
    const { command, args } = this.#config;
    if (this.#closing) throw new Error('It was closed.');
    if (!existsSync(this.#place.cwd)) throw new Error(`Its folder ${this.#place.cwd} does not exist.`);
    try {
      const child = spawn(command, args, { ...this.#place, detached: true });
      if (child.pid !== undefined) this.#attach(child, child.pid);
      await once(child, 'spawn');
    } catch (error) {
      const cause = codeOf(error) === 'ENOENT' ? 'it was not found. Install it, or give its path.' : messageOf(error);
      throw new Error(`Could not run ${command}: ${cause}`);
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(serializeMessage(message));
  }

  close(): Promise<void> {
    this.#closing ??= Promise.resolve(this.#stop?.()).then(() => this.onclose?.());
    return this.#closing;
  }

  #attach(child: ChildProcessWithoutNullStreams, group: number): void {
    const watchdog = new Watchdog({ mark: this.#mark, gracePeriods: [['SIGTERM', GRACE_MS]] });
    watchdog.setGroups([group]);
    // A write to a server that has died fails; its exit says more.
    child.stdin.on('error', () => {});
    child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = lastChars(this.#stderr + text, STDERR_KEPT);
    });
    child.on('exit', (code, signal) =>
      this.#end(signal ? `It was ended by ${signal}.` : `It exited with code ${code}.`),
    );
    // Its exit usually follows, and says more.
    child.stdout.on('end', () => setTimeout(() => this.#end('It closed its output.'), GRACE_MS).unref());
    const closed = new Promise((done) => child.on('close', done));
    this.#child = child;
    this.#stop = async () => {
      child.stdin.end();
      await Promise.race([closed, sleep(GRACE_MS, undefined, { ref: false })]);
      await watchdog.trigger();
      for (const stream of child.stdio) stream?.destroy();
    };
  }

  #receive(chunk: Buffer): void {
    try {
      for (const message of this.#reader.push(chunk)) this.onmessage?.(message);
    } catch (error) {
      this.#end(messageOf(error));
    }
  }

  #end(why: string): void {
    this.ending ??= why;
    void this.close();
  }
}
