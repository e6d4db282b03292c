import { SSEClientTransport, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import type { LocalConfig, ServerConfig } from './config.ts';
import { LARGEST_MESSAGE, TOO_LARGE } from './limits.ts';

/** `onBroken` hears of an answer that broke off, which the SDK would go on waiting for. */
export function httpTransport(config: Exclude<ServerConfig, LocalConfig>, onBroken: (why: string) => void): Transport {
  const watchedFetch = async (url: string | URL, init?: RequestInit): Promise<Response> => {
    const response = await fetch(url, init);
    if (init?.method !== 'POST' || response.status !== 200 || !response.body) return response;
    let size = 0;
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        size += chunk.length;
        if (size > LARGEST_MESSAGE) throw new Error(TOO_LARGE);
        controller.enqueue(chunk);
      },
    });
    response.body.pipeTo(writable).catch(() => {
      if (size > LARGEST_MESSAGE) onBroken(TOO_LARGE);
      else if (!init.signal?.aborted) onBroken('The connection broke in the middle of an answer.');
    });
    return new Response(readable, { headers: response.headers });
  };
  const Kind = config.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Kind(new URL(config.url), { requestInit: { headers: config.headers }, fetch: watchedFetch });
}
