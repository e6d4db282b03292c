import { type Endpoint, isLoopback } from './endpoint.ts';

/**
 * `fetch` for a model's server. A proxy cannot reach this machine's loopback, so it is not used for one. Bun's own idle
 * timeout is turned off, since stalls are timed by the model. Node ignores both options.
 */
export function fetchFromServer(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const { hostname } = new URL(input instanceof Request ? input.url : input);
  return fetch(input, { ...init, timeout: false, ...(isLoopback(hostname) && { proxy: false }) } as RequestInit);
}

/** Reports the headers and each chunk of an accepted request. The SDKs do not pass pings and comments on. */
export function reportingActivity(response: Response, onActivity: () => void): Response {
  if (!response.ok || !response.body) return response;
  onActivity();
  const reporter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      onActivity();
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(reporter), response);
}

/** The headers that the endpoint's API requires, with its credential. */
export function headersOf({ api, credential }: Endpoint): Record<string, string> {
  const headers: Record<string, string> = api === 'anthropic' ? { 'anthropic-version': '2023-06-01' } : {};
  if (!credential) return headers;
  if (api === 'google') return { 'x-goog-api-key': credential.value };
  if (api === 'anthropic' && credential.kind === 'apiKey') return { ...headers, 'x-api-key': credential.value };
  return { ...headers, authorization: `Bearer ${credential.value}` };
}
