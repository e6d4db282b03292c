import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@helve/core';
import { codeOf, type Environment } from '@helve/system';
import {
  Client,
  ProtocolError,
  type RequestOptions,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { IDENTITY } from '../identity.ts';
import type { ServerConfig } from './config.ts';
import { httpTransport } from './http.ts';
import { MAX_TOOL_PAGES } from './limits.ts';
import { ProcessTransport } from './stdio.ts';

const TERMINATE_TIMEOUT_MS = 300;

// These are looser than the SDK's schemas, which reject a whole response for one malformed tool or block.
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });
const resultSchema = z.object({
  content: z.array(z.unknown()).nullish(),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});
export type RemoteResult = z.output<typeof resultSchema>;

export interface LaunchOptions {
  cwd: string;
  /** The environment that a local server inherits. */
  env: Environment;
}

/** One protocol session with a server, from the handshake until it is closed. */
export class ClientSession {
  onEnd?: () => void;
  readonly #client: Client;
  readonly #transport: Transport;
  #streamFailure?: string;

  constructor(config: ServerConfig, { cwd, env }: LaunchOptions, handshake: 'legacy' | 'auto') {
    this.#client = new Client(IDENTITY, { logger: {}, versionNegotiation: { mode: handshake } });
    this.#client.onclose = () => this.onEnd?.();
    this.#transport =
      config.type === 'stdio'
        ? new ProcessTransport(config, cwd, env)
        : httpTransport(config, (why) => {
            this.#streamFailure = why;
            void this.#transport.close();
          });
  }

  open(): Promise<void> {
    return this.#client.connect(this.#transport);
  }

  async listTools(): Promise<unknown[]> {
    if (!this.#client.getServerCapabilities()?.tools) return [];
    const pages: unknown[][] = [];
    const seen = new Set<string>();
    for (let params = {}; pages.length < MAX_TOOL_PAGES; ) {
      const { tools, nextCursor } = await this.#client.request({ method: 'tools/list', params }, pageSchema);
      pages.push(tools);
      if (!nextCursor || seen.has(nextCursor)) return pages.flat();
      seen.add(nextCursor);
      params = { cursor: nextCursor };
    }
    throw new Error(`Its list of tools did not end after ${MAX_TOOL_PAGES} pages.`);
  }

  call(name: string, input: Record<string, unknown>, options: RequestOptions): Promise<RemoteResult> {
    return this.#client.request({ method: 'tools/call', params: { name, arguments: input } }, resultSchema, options);
  }

  /** Describes a failure. If the server has exited, that is reported instead of the error that it caused. */
  describeFailure(error: unknown): string {
    if (!(this.#transport instanceof ProcessTransport)) return this.#streamFailure ?? describeHttpFailure(error);
    const exitReason = error instanceof ProtocolError ? undefined : this.#transport.exitReason;
    return (exitReason ?? messageOf(error)) + this.#transport.stderrSummary;
  }

  async close(): Promise<void> {
    this.onEnd = undefined;
    if (this.#transport instanceof StreamableHTTPClientTransport) {
      const terminated = this.#transport.terminateSession().catch(() => {});
      await Promise.race([terminated, sleep(TERMINATE_TIMEOUT_MS, undefined, { ref: false })]);
    }
    await this.#transport.close();
  }
}

function describeHttpFailure(error: unknown): string {
  if (error instanceof SdkHttpError) {
    const remedy = error.status === 401 || error.status === 403 ? 'the credentials in its "headers"' : 'its "url"';
    return `It answered HTTP ${error.status}. Check ${remedy}.`;
  }
  const code =
    codeOf(error instanceof Error && error.cause) ?? (error instanceof TypeError ? codeOf(error) : undefined);
  return code ? `It could not be reached (${code}). Check its "url", and that it is running.` : messageOf(error);
}
