import { stripVTControlCharacters } from 'node:util';
import { firstChars, messageOf, ToolError } from '@helve/core';
import {
  ProtocolError,
  ProtocolErrorCode,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
} from '@modelcontextprotocol/client';
import type { ServerConfig } from './config.ts';
import { ClientSession, type LaunchOptions, type RemoteResult } from './session.ts';

interface ServerConnectionOptions extends LaunchOptions {
  name: string;
  config: ServerConfig;
  deadlineMs: number;
  /** Called with the reason when the server disconnects, and with undefined when it has reconnected. */
  onChange(failure: string | undefined): void;
}

interface Connected {
  session: ClientSession;
  tools: unknown[];
}

const MAX_REASON_LENGTH = 1000;

/** Makes text from a server safe to print on one line. */
export const toSafeLine = (text: string): string =>
  firstChars(stripVTControlCharacters(text), MAX_REASON_LENGTH)
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
    .trim();

/** The connection to one server. If its session ends, the next call starts a new one. A call is never sent twice. */
export class ServerConnection {
  readonly #options: ServerConnectionOptions;
  /** Every session that may still have a process. */
  readonly #sessions = new Set<ClientSession>();
  #current?: ClientSession;
  #restarting?: Promise<ClientSession>;
  #isClosed = false;

  constructor(options: ServerConnectionOptions) {
    this.#options = options;
  }

  /** Connects and lists the tools, within the deadline. Throws with the reason. */
  async start(): Promise<unknown[]> {
    return (await this.#connect()).tools;
  }

  async call(tool: string, input: Record<string, unknown>, options: RequestOptions): Promise<RemoteResult> {
    const { name, config } = this.#options;
    const session = await this.#session();
    try {
      return await session.call(tool, input, { ...options, timeout: config.timeout, resetTimeoutOnProgress: true });
    } catch (error) {
      options.signal?.throwIfAborted();
      if (error instanceof ProtocolError) throw new ToolError(`The MCP server ${name} refused: ${error.message}`);
      if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
        throw new ToolError(
          `The MCP server ${name} was silent for ${config.timeout / 1000} s, so the call was cancelled. ` +
            'It may have taken effect. The user can raise "timeout" (ms) in the server\'s entry.',
        );
      }
      if (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult) {
        throw new ToolError(`The MCP server ${name} sent a malformed result: ${toSafeLine(error.message)}`);
      }
      throw new ToolError(
        `The MCP server ${name} was lost. ${this.#dropSession(session, error)}\n` +
          "The call may have taken effect. The next call reconnects, without the server's earlier state.",
      );
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#current = undefined;
    await Promise.all([...this.#sessions].map((session) => session.close()));
  }

  async #connect(): Promise<Connected> {
    const { deadlineMs } = this.#options;
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`It was not ready within ${deadlineMs / 1000} s.`)), deadlineMs);
    });
    try {
      // The older protocol is tried first, because probing for the 2026 one would hang or crash some older servers.
      return await this.#tryConnect('legacy', deadline).catch((error: Error) => {
        if (wantsNewerProtocol(error.cause)) return this.#tryConnect('auto', deadline);
        throw error;
      });
    } finally {
      clearTimeout(timer);
    }
  }

  async #tryConnect(handshake: 'legacy' | 'auto', deadline: Promise<never>): Promise<Connected> {
    if (this.#isClosed) throw new Error('It was closed.');
    const session = new ClientSession(this.#options.config, this.#options, handshake);
    this.#sessions.add(session);
    try {
      const tools = await Promise.race([session.open().then(() => session.listTools()), deadline]);
      session.onEnd = () => this.#dropSession(session, 'The connection closed.');
      this.#current = session;
      return { session, tools };
    } catch (cause) {
      throw new Error(this.#dropSession(session, cause), { cause });
    }
  }

  async #session(): Promise<ClientSession> {
    if (this.#current) return this.#current;
    this.#restarting ??= this.#restart().finally(() => {
      this.#restarting = undefined;
    });
    return this.#restarting;
  }

  async #restart(): Promise<ClientSession> {
    const { name, onChange } = this.#options;
    const { session } = await this.#connect().catch((error: Error) => {
      onChange(error.message);
      throw new ToolError(`The MCP server ${name} is down. ${error.message}\nContinue without its tools.`);
    });
    onChange(undefined);
    return session;
  }

  /** Closes a session that has failed, and returns the reason. */
  #dropSession(session: ClientSession, error: unknown): string {
    const reason = toSafeLine(session.describeFailure(error));
    void session.close().then(() => this.#sessions.delete(session));
    if (session === this.#current) {
      this.#current = undefined;
      this.#options.onChange(reason);
    }
    return reason;
  }
}

/** Over HTTP, the error code arrives in the body of a 400 response. */
function wantsNewerProtocol(error: unknown): boolean {
  const code = ProtocolErrorCode.UnsupportedProtocolVersion;
  return error instanceof ProtocolError ? error.code === code : messageOf(error).includes(`"code":${code}`);
}
