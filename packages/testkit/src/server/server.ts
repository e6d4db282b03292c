import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { messagesApi } from './apis/api.ts';
import { geminiApi } from './apis/gemini.ts';
import { chatCompletionsApi, responsesApi } from './apis/openai.ts';
import { Exchange } from './exchange.ts';
import { findRequestError } from './protocol.ts';

const APIS = [messagesApi, chatCompletionsApi, responsesApi, geminiApi];

export interface ModelServerOptions {
  /** Answers each request. Without it, requests wait for `next()`. */
  respond?(exchange: Exchange): unknown;
  /** JSON responses to GET requests, by path. */
  routes?: Record<string, unknown>;
  /** Refuse what the real API refuses. The default is true; a benchmark turns it off. */
  strict?: boolean;
}

/** A model server on loopback whose every reply is written by the test. It speaks Anthropic's, OpenAI's and Gemini's APIs. */
export interface ModelServer extends Disposable {
  readonly url: string;
  /** The reason for each request that was rejected as invalid. */
  readonly faults: readonly string[];
  /** The next request. Rejects if it was refused. */
  next(): Promise<Exchange>;
  close(): void;
}

/**
 * @example
 * using server = await startModelServer();
 * const exchange = await server.next();
 * exchange.reply(['Looking.', toolUse('Read', { file_path: 'a.txt' })]);
 */
export async function startModelServer({
  respond,
  routes = {},
  strict = true,
}: ModelServerOptions = {}): Promise<ModelServer> {
  const faults: string[] = [];
  const arrived: (Exchange | Error)[] = [];
  const waiting: ((item: Exchange | Error) => void)[] = [];
  const deliver = (item: Exchange | Error): unknown => (waiting.length ? waiting.shift()?.(item) : arrived.push(item));

  const handle = (exchange: Exchange): void => {
    const fault = strict ? findRequestError(exchange.request) : undefined;
    if (fault) {
      faults.push(fault);
      exchange.fail(400, 'invalid_request_error', fault);
      deliver(new Error(`The API would refuse this request: ${fault}.`));
    } else (respond ?? deliver)(exchange);
  };

  const server = http.createServer({ noDelay: true }, (request, response) => {
    const path = request.url?.split('?')[0] ?? '';
    const chunks: Buffer[] = [];
    request.on('data', (chunk: Buffer) => chunks.push(chunk));
    request.on('end', () => {
      const api = request.method === 'POST' && APIS.find((each) => each.path.test(path));
      if (api) handle(new Exchange(JSON.parse(Buffer.concat(chunks).toString()), response, api));
      else if (path in routes)
        response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(routes[path]));
      else response.writeHead(404).end('Not found');
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const close = (): void => {
    server.close();
    server.closeAllConnections();
  };
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    faults,
    async next() {
      const item = arrived.shift() ?? (await new Promise<Exchange | Error>((resolve) => waiting.push(resolve)));
      if (item instanceof Error) throw item;
      return item;
    },
    close,
    [Symbol.dispose]: close,
  };
}
