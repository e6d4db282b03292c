import { SSEClientTransport, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import type { LocalConfig, ServerConfig } from './config.ts';
import { MAX_MESSAGE_BYTES, MESSAGE_TOO_LARGE } from './limits.ts';

/** Calls `onStreamError` when a response is cut off, because the SDK would keep waiting for it. */
export function httpTransport(
  config: Exclude<ServerConfig, LocalConfig>,
  onStreamError: (why: string) => void,
): Transport {
  const watchedFetch = async (url: string | URL, init?: RequestInit): Promise<Response> => {
    const response = await fetch(url, init);
    if (init?.method !== 'POST' || response.status !== 200 || !response.body) return response;
    let size = 0;
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        size += chunk.length;
        if (size > MAX_MESSAGE_BYTES) throw new Error(MESSAGE_TOO_LARGE);
        controller.enqueue(chunk);
      },
    });
    response.body.pipeTo(writable).catch(() => {
      if (size > MAX_MESSAGE_BYTES) onStreamError(MESSAGE_TOO_LARGE);
      else if (!init.signal?.aborted) onStreamError('The connection broke in the middle of an answer.');
    });
    return new Response(readable, { headers: response.headers });
  };
  const Kind = config.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Kind(new URL(config.url), { requestInit: { headers: config.headers }, fetch: watchedFetch });
}
