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
import { type Place, type RemoteResult, Session } from './session.ts';

interface ConnectionOptions extends Place {
  name: string;
  config: ServerConfig;
  deadlineMs: number;
  /** Hears why the server was lost, and then undefined when it is back. */
  onChange(failure: string | undefined): void;
}

interface Connected {
  session: Session;
  tools: unknown[];
}

const LONGEST_REASON = 1000;

/** A server's words, made safe to print on one line. */
export const oneLine = (text: string): string =>
  firstChars(stripVTControlCharacters(text), LONGEST_REASON)
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
    .trim();

/** A server across its sessions: after one is lost, the next call starts another. No call is ever sent twice. */
export class Connection {
  readonly #options: ConnectionOptions;
  /** Every session that may still have a process. */
  readonly #sessions = new Set<Session>();
  #current?: Session;
  #restarting?: Promise<Session>;
  #isClosed = false;

  constructor(options: ConnectionOptions) {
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
        throw new ToolError(`The MCP server ${name} sent a malformed result: ${oneLine(error.message)}`);
      }
      throw new ToolError(
        `The MCP server ${name} was lost. ${this.#lose(session, error)}\n` +
          "The call may have taken effect. The next call connects afresh, without the server's earlier state.",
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
      // Probing first for the 2026 protocol would stall or kill some older servers, so it is the second try.
      return await this.#attempt('legacy', deadline).catch((error: Error) => {
        if (wantsNewerProtocol(error.cause)) return this.#attempt('auto', deadline);
        throw error;
      });
    } finally {
      clearTimeout(timer);
    }
  }

  async #attempt(handshake: 'legacy' | 'auto', deadline: Promise<never>): Promise<Connected> {
    if (this.#isClosed) throw new Error('It was closed.');
    const session = new Session(this.#options.config, this.#options, handshake);
    this.#sessions.add(session);
    try {
      const tools = await Promise.race([session.open().then(() => session.listTools()), deadline]);
      session.onEnd = () => this.#lose(session, 'The connection closed.');
      this.#current = session;
      return { session, tools };
    } catch (cause) {
      throw new Error(this.#lose(session, cause), { cause });
    }
  }

  async #session(): Promise<Session> {
    if (this.#current) return this.#current;
    this.#restarting ??= this.#restart().finally(() => {
      this.#restarting = undefined;
    });
    return this.#restarting;
  }

  async #restart(): Promise<Session> {
    const { name, onChange } = this.#options;
    const { session } = await this.#connect().catch((error: Error) => {
      onChange(error.message);
      throw new ToolError(`The MCP server ${name} is down. ${error.message}\nGo on without its tools.`);
    });
    onChange(undefined);
    return session;
  }

  /** Ends a session, and gives the reason. */
  #lose(session: Session, error: unknown): string {
    const reason = oneLine(session.explain(error));
    void session.close().then(() => this.#sessions.delete(session));
    if (session === this.#current) {
      this.#current = undefined;
      this.#options.onChange(reason);
    }
    return reason;
  }
}

/** Over HTTP the refusal is the body of a 400. */
function wantsNewerProtocol(error: unknown): boolean {
  const code = ProtocolErrorCode.UnsupportedProtocolVersion;
  return error instanceof ProtocolError ? error.code === code : messageOf(error).includes(`"code":${code}`);
}
