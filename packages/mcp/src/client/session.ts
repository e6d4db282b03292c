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
import { MOST_PAGES } from './limits.ts';
import { ProcessTransport } from './stdio.ts';

const FAREWELL_MS = 300;

// Looser than the SDK's own schemas, under which one odd tool or block would cost all the others.
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });
const resultSchema = z.object({
  content: z.array(z.unknown()).nullish(),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});
export type RemoteResult = z.output<typeof resultSchema>;

export interface Place {
  cwd: string;
  /** What a local server inherits. */
  env: Environment;
}

/** One connection to a server, from the handshake to its end. */
export class Session {
  onEnd?: () => void;
  readonly #client: Client;
  readonly #transport: Transport;
  #broken?: string;

  constructor(config: ServerConfig, { cwd, env }: Place, handshake: 'legacy' | 'auto') {
    this.#client = new Client(IDENTITY, { logger: {}, versionNegotiation: { mode: handshake } });
    this.#client.onclose = () => this.onEnd?.();
    this.#transport =
      config.type === 'stdio'
        ? new ProcessTransport(config, cwd, env)
        : httpTransport(config, (why) => {
            this.#broken = why;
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
    for (let params = {}; pages.length < MOST_PAGES; ) {
      const { tools, nextCursor } = await this.#client.request({ method: 'tools/list', params }, pageSchema);
      pages.push(tools);
      if (!nextCursor || seen.has(nextCursor)) return pages.flat();
      seen.add(nextCursor);
      params = { cursor: nextCursor };
    }
    throw new Error(`Its list of tools did not end after ${MOST_PAGES} pages.`);
  }

  call(name: string, input: Record<string, unknown>, options: RequestOptions): Promise<RemoteResult> {
    return this.#client.request({ method: 'tools/call', params: { name, arguments: input } }, resultSchema, options);
  }

  /** The cause of a failure. How the server ended says more than the error that followed from it. */
  explain(error: unknown): string {
    if (!(this.#transport instanceof ProcessTransport)) return this.#broken ?? describeHttpFailure(error);
    const ending = error instanceof ProtocolError ? undefined : this.#transport.ending;
    return (ending ?? messageOf(error)) + this.#transport.lastWords;
  }

  async close(): Promise<void> {
    this.onEnd = undefined;
    if (this.#transport instanceof StreamableHTTPClientTransport) {
      const farewell = this.#transport.terminateSession().catch(() => {});
      await Promise.race([farewell, sleep(FAREWELL_MS, undefined, { ref: false })]);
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
