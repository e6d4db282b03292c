import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, ToolError } from '@helve/core';
import {
  ProtocolError,
  ProtocolErrorCode,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
} from '@modelcontextprotocol/client';
import type { z } from 'zod';
import {
  ClientSession,
  type Listings,
  type RemoteRequest,
  type RemoteResult,
  resultSchema,
  type SessionOptions,
} from './session.ts';
import { toSafeLine } from './text.ts';

export interface Failure {
  reason: string;
  /** What would remedy it, if that is a login or a later deadline. */
  needs?: 'login' | 'time';
}

interface ServerConnectionOptions extends SessionOptions {
  name: string;
  /** Called on connecting, and whenever the lists have been read again. */
  onListings(listings: Listings): void;
  /** Called when the server cannot be connected, or is lost. */
  onFailure(failure: Failure): void;
}

class DeadlineError extends Error {}

/** How long a call's result waits for the lists that the call changed. */
const RELIST_WAIT_MS = 2000;
/** The pause between two readings of the lists, for a server that announces changes all the time. */
const RELIST_PAUSE_MS = 250;

/**
 * The connection to one server. If its session ends, the next request starts a new one. A request is sent again only
 * if the server refused it for an expired session.
 */
export class ServerConnection {
  readonly #options: ServerConnectionOptions;
  /** Every session that may still have a process. */
  readonly #sessions = new Set<ClientSession>();
  #current?: ClientSession;
  #connecting?: Promise<ClientSession>;
  #relisting?: Promise<void>;
  #areListsStale = false;
  #isClosed = false;

  constructor(options: ServerConnectionOptions) {
    this.#options = options;
  }

  /** Starts a new session in place of the current one. The outcome goes to `onListings` or `onFailure`. */
  async start(): Promise<void> {
    if (this.#current) this.#closeSession(this.#current);
    await this.#session().catch(() => {});
  }

  async call(name: string, input: Record<string, unknown>, options: RequestOptions): Promise<RemoteResult> {
    const result = await this.request(
      { method: 'tools/call', params: { name, arguments: input } },
      resultSchema,
      options,
    );
    if (this.#relisting) await Promise.race([this.#relisting, sleep(RELIST_WAIT_MS, undefined, { ref: false })]);
    return result;
  }

  async request<Result>(request: RemoteRequest, schema: z.ZodType<Result>, options: RequestOptions): Promise<Result> {
    const { timeout } = this.#options.config;
    for (let mayRenew = true; ; mayRenew = false) {
      const session = await this.#session(options.signal);
      try {
        return await session.request(request, schema, { ...options, timeout, resetTimeoutOnProgress: true });
      } catch (error) {
        options.signal?.throwIfAborted();
        if (!mayRenew || !session.hasExpired(error)) throw new ToolError(this.#explain(session, error));
        // It stays open, since other requests may be waiting for their own refusal.
        if (session === this.#current) this.#current = undefined;
      }
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#current = undefined;
    await Promise.all([...this.#sessions].map((session) => session.close()));
  }

  /** Says why a request failed. If the session cannot be used again, it is dropped. */
  #explain(session: ClientSession, error: unknown): string {
    const { name, config } = this.#options;
    const server = `The MCP server ${name}`;
    if (error instanceof ProtocolError) return `${server} refused: ${error.message}`;
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
      return (
        `${server} was silent for ${config.timeout / 1000} s, so the call was cancelled. ` +
        'It may have taken effect. The user can raise "timeout" (ms) in the server\'s entry.'
      );
    }
    if (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult) {
      return `${server} sent a malformed result: ${toSafeLine(error.message)}`;
    }
    const { reason, needs } = this.#dropSession(session, error);
    if (needs === 'login') return `${server} did not run the call. ${reason} Ask the user to log in to it.`;
    if (session.hasExpired(error)) return `${server} did not run the call: it refused a new session as expired.`;
    return `${server} was lost. ${reason}\nThe call may have taken effect. The next call reconnects, without the server's earlier state.`;
  }

  /** The signal ends only the wait, since other requests may need the session too. */
  async #session(signal?: AbortSignal): Promise<ClientSession> {
    signal?.throwIfAborted();
    if (this.#current) return this.#current;
    this.#connecting ??= this.#connect().finally(() => {
      this.#connecting = undefined;
    });
    if (!signal) return this.#connecting;
    return Promise.race([this.#connecting, once(signal, 'abort').then(() => Promise.reject(signal.reason))]);
  }

  async #connect(): Promise<ClientSession> {
    const { name, deadlineMs, onListings, onFailure } = this.#options;
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise<never>((_, reject) => {
      timer = setTimeout(
        () => reject(new DeadlineError(`It was not ready within ${deadlineMs / 1000} s.`)),
        deadlineMs,
      );
    });
    try {
      // The older protocol is tried first, because probing for the 2026 one would hang or crash some older servers.
      for (let handshake: 'legacy' | 'auto' = 'legacy'; ; handshake = 'auto') {
        if (this.#isClosed) throw new ToolError(`The MCP server ${name} was closed.`);
        const session = new ClientSession(this.#options, handshake);
        this.#sessions.add(session);
        session.onListChanged = () => this.#followChange(session);
        try {
          onListings(await Promise.race([session.open().then(() => this.#list(session)), deadline]));
        } catch (error) {
          const failure = this.#dropSession(session, error);
          if (handshake === 'legacy' && wantsNewerProtocol(error)) continue;
          onFailure(failure);
          throw new ToolError(`The MCP server ${name} is down. ${failure.reason}\nContinue without its tools.`);
        }
        session.onEnd = () => this.#dropSession(session, 'The connection closed.');
        this.#current = session;
        if (this.#areListsStale) this.#followChange(session);
        return session;
      }
    } finally {
      clearTimeout(timer);
    }
  }

  #list(session: ClientSession): Promise<Listings> {
    this.#areListsStale = false;
    return session.list();
  }

  #followChange(session: ClientSession): void {
    this.#areListsStale = true;
    if (session !== this.#current) return;
    this.#relisting ??= this.#relist().finally(() => {
      this.#relisting = undefined;
    });
  }

  async #relist(): Promise<void> {
    for (let session = this.#current; session && this.#areListsStale; session = this.#current) {
      // If this fails, the earlier lists stay in use, and the next call finds out whether the server is lost.
      const listings = await this.#list(session).catch(() => undefined);
      if (listings && session === this.#current) this.#options.onListings(listings);
      if (this.#areListsStale) await sleep(RELIST_PAUSE_MS, undefined, { ref: false });
    }
  }

  /** Closes a session that has failed. */
  #dropSession(session: ClientSession, error: unknown): Failure {
    const loginProblem = session.loginProblem(error);
    const failure: Failure = loginProblem
      ? { reason: loginProblem, needs: 'login' }
      : {
          reason: toSafeLine(session.describeFailure(error)),
          ...(error instanceof DeadlineError && { needs: 'time' }),
        };
    if (session === this.#current) this.#options.onFailure(failure);
    this.#closeSession(session);
    return failure;
  }

  #closeSession(session: ClientSession): void {
    if (session === this.#current) this.#current = undefined;
    void session.close().then(() => this.#sessions.delete(session));
  }
}

/** Over HTTP, the error code arrives in the body of a 400 response. */
function wantsNewerProtocol(error: unknown): boolean {
  const code = ProtocolErrorCode.UnsupportedProtocolVersion;
  return error instanceof ProtocolError ? error.code === code : messageOf(error).includes(`"code":${code}`);
}
