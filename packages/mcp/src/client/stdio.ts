// The SDK's stdio transport is not used. It stops only the first process (`npx`, and not the server that it started),
// leaves even that one running if we are killed, and does not report why a server exited.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lastChars, messageOf } from '@helve/core';
import { codeOf, type Environment, markVariables, newMark, Watchdog } from '@helve/system';
import { type JSONRPCMessage, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import type { LocalConfig } from './config.ts';
import { unmarkIntegers } from './integers.ts';
import { MessageReader } from './message-reader.ts';

const MAX_STDERR_KEPT = 8000;
const MAX_STDERR_SHOWN = 500;
const STACK_FRAME = /^\s+at .*\n/gm;
/** How long a server has to exit by itself before it is killed. */
const GRACE_MS = 300;

/** Runs a local server. The server and its children are stopped when the transport closes or this process dies. */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Set once the server has stopped. */
  exitReason?: string;
  readonly #config: LocalConfig;
  readonly #launchOptions: { cwd: string; env: Environment };
  readonly #reader = new MessageReader();
  readonly #mark = newMark();
  #stderr = '';
  #child?: ChildProcessWithoutNullStreams;
  #stop?: () => Promise<void>;
  #closing?: Promise<void>;

  constructor(config: LocalConfig, cwd: string, inherited: Environment) {
    this.#config = config;
    this.#launchOptions = {
      cwd: resolve(cwd, config.cwd),
      env: { ...inherited, ...config.env, ...markVariables(this.#mark) },
    };
  }

  /** The end of the server's log, as a sentence to add to a failure. */
  get stderrSummary(): string {
    const log = lastChars(this.#stderr.replace(STACK_FRAME, '').trim(), MAX_STDERR_SHOWN);
    return log && ` Its log ends: ${log}`;
  }

  async start(): Promise<void> {
    const { command, args } = this.#config;
    if (this.#closing) throw new Error('It was closed.');
    if (!existsSync(this.#launchOptions.cwd)) throw new Error(`Its folder ${this.#launchOptions.cwd} does not exist.`);
    try {
      const child = spawn(command, args, { ...this.#launchOptions, detached: true });
      if (child.pid !== undefined) this.#attach(child, child.pid);
      await once(child, 'spawn');
    } catch (error) {
      const cause = codeOf(error) === 'ENOENT' ? 'it was not found. Install it, or give its path.' : messageOf(error);
      throw new Error(`Could not run ${command}: ${cause}`);
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(unmarkIntegers(serializeMessage(message)));
  }

  close(): Promise<void> {
    this.#closing ??= Promise.resolve(this.#stop?.()).then(() => this.onclose?.());
    return this.#closing;
  }

  #attach(child: ChildProcessWithoutNullStreams, group: number): void {
    const watchdog = new Watchdog({ mark: this.#mark, gracePeriods: [['SIGTERM', GRACE_MS]] });
    watchdog.setGroups([group]);
    // Writing to a dead server fails, but the exit event gives a better reason.
    child.stdin.on('error', () => {});
    child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = lastChars(this.#stderr + text, MAX_STDERR_KEPT);
    });
    child.on('exit', (code, signal) =>
      this.#end(signal ? `It was ended by ${signal}.` : `It exited with code ${code}.`),
    );
    // Wait briefly, because the exit event usually follows and gives a better reason.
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
    this.exitReason ??= why;
    void this.close();
  }
}
