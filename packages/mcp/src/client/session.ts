import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@helve/core';
import { codeOf, type Environment } from '@helve/system';
import {
  Client,
  InsufficientScopeError,
  ProtocolError,
  ProtocolErrorCode,
  type RequestOptions,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { IDENTITY } from '../identity.ts';
import { type ServerConfig, usesOAuth } from './config.ts';
import { httpTransport } from './http.ts';
import { unmarkIntegers } from './integers.ts';
import { MAX_LISTED_ITEMS, MAX_PAGES, OPTIONAL_LIST_TIMEOUT_MS } from './limits.ts';
import { Credentials, LoginRequiredError } from './oauth/credentials.ts';
import { LoginStore } from './oauth/store.ts';
import { rootsFor } from './roots.ts';
import { ProcessTransport } from './stdio.ts';

const TERMINATE_TIMEOUT_MS = 300;
const LISTS = ['tools', 'prompts', 'resources'] as const;
type List = (typeof LISTS)[number];

// These are looser than the SDK's schemas, which reject a whole response for one malformed tool or block.
const pageSchema = z.looseObject({ nextCursor: z.string().nullish() });
export const resultSchema = z.object({
  content: z.array(z.unknown()).nullish(),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});
export type RemoteResult = z.output<typeof resultSchema>;

export interface RemoteRequest {
  method: string;
  params: Record<string, unknown>;
}

/** What a server offers, as it sent it. `problems` says which optional list could not be read. */
export type Listings = Record<List, unknown[]> & { instructions: string; problems: string[] };

export interface SessionOptions {
  config: ServerConfig;
  cwd: string;
  /** The environment that a local server inherits. */
  env: Environment;
  deadlineMs: number;
  roots?: readonly string[];
  loginFolder?: string;
}

/** One protocol session with a server, from the handshake until it is closed. */
export class ClientSession {
  onEnd?: () => void;
  onListChanged?: () => void;
  readonly #client: Client;
  readonly #transport: Transport;
  readonly #credentials?: Credentials;
  readonly #deadlineMs: number;
  #streamFailure?: string;

  constructor({ config, cwd, env, deadlineMs, loginFolder, ...options }: SessionOptions, handshake: 'legacy' | 'auto') {
    const roots = options.roots && rootsFor(config, options.roots, cwd);
    const onChanged = (): void => this.onListChanged?.();
    this.#deadlineMs = deadlineMs;
    this.#client = new Client(IDENTITY, {
      logger: {},
      versionNegotiation: { mode: handshake },
      capabilities: roots ? { roots: {} } : {},
      // In the 2026 protocol, this subscribes to the notifications.
      listChanged: Object.fromEntries(LISTS.map((list) => [list, { autoRefresh: false, debounceMs: 0, onChanged }])),
    });
    // Some servers send them without declaring that they do.
    for (const list of LISTS) this.#client.setNotificationHandler(`notifications/${list}/list_changed`, onChanged);
    if (roots) this.#client.setRequestHandler('roots/list', () => ({ roots }));
    this.#client.onclose = () => this.onEnd?.();
    if (config.type === 'stdio') {
      this.#transport = new ProcessTransport(config, cwd, env);
      return;
    }
    if (loginFolder && usesOAuth(config)) this.#credentials = new Credentials(new LoginStore(loginFolder, config.url));
    this.#transport = httpTransport(config, this.#credentials, (why) => {
      this.#streamFailure ??= why;
      void this.#transport.close();
    });
  }

  open(): Promise<void> {
    return this.#client.connect(this.#transport, { timeout: this.#deadlineMs });
  }

  async list(): Promise<Listings> {
    const problems: string[] = [];
    const optional = (list: List): Promise<unknown[]> =>
      this.#listPages(list, OPTIONAL_LIST_TIMEOUT_MS, MAX_LISTED_ITEMS).catch((error) => {
        const isMissing = error instanceof ProtocolError && error.code === ProtocolErrorCode.MethodNotFound;
        if (!isMissing) problems.push(`Its ${list}: ${messageOf(error)}`);
        return [];
      });
    // The tools come first, so that a server that is still busy starting does not use up the others' short time.
    const tools = await this.#listPages('tools', this.#deadlineMs, Number.POSITIVE_INFINITY);
    const [prompts, resources] = await Promise.all([optional('prompts'), optional('resources')]);
    const instructions = this.#client.getInstructions() ?? '';
    // A schema's limits, such as the largest 64-bit integer, must be numbers.
    return { tools: JSON.parse(unmarkIntegers(JSON.stringify(tools))), prompts, resources, instructions, problems };
  }

  request<Result>(request: RemoteRequest, schema: z.ZodType<Result>, options: RequestOptions): Promise<Result> {
    const headers = this.#client.getProtocolEra() === 'modern' ? options.headers : undefined;
    return this.#client.request(request, schema, { ...options, headers });
  }

  /** Whether the server refused a request because it no longer knows this session. Many answer 400 in place of 404. */
  hasExpired(error: unknown): boolean {
    if (!this.#transport.sessionId || !(error instanceof SdkHttpError)) return false;
    return error.status === 404 || (error.status === 400 && /session/i.test(error.message));
  }

  /** If a login would remedy the error, says why one is needed. */
  loginProblem(error: unknown): string | undefined {
    if (!this.#credentials) return undefined;
    if (error instanceof LoginRequiredError) return error.message;
    if (error instanceof SdkHttpError && error.status === 401) return 'It refused the stored login.';
    if (!(error instanceof InsufficientScopeError)) return undefined;
    this.#credentials.recordChallenge({ scope: error.requiredScope, resourceMetadataUrl: error.resourceMetadataUrl });
    return 'It needs a login that grants more access.';
  }

  /** Describes a failure. If the server has exited, that is reported instead of the error that it caused. */
  describeFailure(error: unknown): string {
    if (!(this.#transport instanceof ProcessTransport)) return this.#streamFailure ?? describeHttpFailure(error);
    const exitReason = error instanceof ProtocolError ? undefined : this.#transport.exitReason;
    return (exitReason ?? messageOf(error)) + this.#transport.stderrSummary;
  }

  async close(): Promise<void> {
    this.onEnd = undefined;
    this.onListChanged = undefined;
    if (this.#transport instanceof StreamableHTTPClientTransport) {
      const terminated = this.#transport.terminateSession().catch(() => {});
      await Promise.race([terminated, sleep(TERMINATE_TIMEOUT_MS, undefined, { ref: false })]);
    }
    await this.#transport.close();
  }

  async #listPages(list: List, timeout: number, maxItems: number): Promise<unknown[]> {
    if (!this.#client.getServerCapabilities()?.[list]) return [];
    let items: unknown[] = [];
    const seen = new Set<string>();
    for (let params = {}; seen.size < MAX_PAGES; ) {
      const { nextCursor, ...page } = await this.request({ method: `${list}/list`, params }, pageSchema, { timeout });
      if (!Array.isArray(page[list])) throw new Error(`Its answer holds no list of ${list}.`);
      items = items.concat(page[list]);
      if (!nextCursor || seen.has(nextCursor) || items.length >= maxItems) return items.slice(0, maxItems);
      seen.add(nextCursor);
      params = { cursor: nextCursor };
    }
    throw new Error(`Its list of ${list} did not end after ${MAX_PAGES} pages.`);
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
