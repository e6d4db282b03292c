import {
  type AuthProvider,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import type { RemoteConfig } from './config.ts';
import { markIntegers, unmarkIntegers } from './integers.ts';
import { MAX_MESSAGE_BYTES, MESSAGE_TOO_LARGE } from './limits.ts';

/** Calls `onStreamError` when a response is cut off, because the SDK would keep waiting for it. */
export function httpTransport(
  config: RemoteConfig,
  authProvider: AuthProvider | undefined,
  onStreamError: (why: string) => void,
): Transport {
  const watchedFetch = async (url: string | URL, init?: RequestInit): Promise<Response> => {
    const body = typeof init?.body === 'string' ? unmarkIntegers(init.body) : init?.body;
    const response = await fetch(url, { ...init, body });
    if (response.status !== 200 || !response.body) return response;
    const isEventStream = response.headers.get('content-type')?.includes('text/event-stream') ?? false;
    const { readable, writable } = markIntegersByLine(isEventStream, () => onStreamError(MESSAGE_TOO_LARGE));
    response.body.pipeTo(writable).catch(() => {
      // The SDK itself reopens the stream of a GET.
      if (init?.method === 'POST' && !init.signal?.aborted)
        onStreamError('The connection broke in the middle of an answer.');
    });
    return new Response(readable, { headers: response.headers });
  };
  const Kind = config.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Kind(new URL(config.url), { requestInit: { headers: config.headers }, fetch: watchedFetch, authProvider });
}

/** No JSON string or number spans lines, so this works on a JSON body and on an event stream alike. */
function markIntegersByLine(isEventStream: boolean, onTooLarge: () => void): TransformStream<Uint8Array, Uint8Array> {
  let pending: Uint8Array[] = [];
  let messageSize = 0;
  const take = (): Uint8Array => Buffer.from(markIntegers(Buffer.concat(pending).toString()));
  return new TransformStream({
    transform(chunk, controller) {
      const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
      // A blank line ends an event, and a stream of events may go on for days.
      const endsEvent = isEventStream && (bytes.includes('\n\n') || bytes.includes('\r\n\r\n'));
      messageSize = endsEvent ? 0 : messageSize + bytes.length;
      if (messageSize > MAX_MESSAGE_BYTES) {
        onTooLarge();
        throw new Error(MESSAGE_TOO_LARGE);
      }
      const end = bytes.lastIndexOf('\n') + 1;
      if (end > 0) {
        pending.push(bytes.subarray(0, end));
        controller.enqueue(take());
        pending = [];
      }
      pending.push(bytes.subarray(end));
    },
    flush: (controller) => controller.enqueue(take()),
  });
}
