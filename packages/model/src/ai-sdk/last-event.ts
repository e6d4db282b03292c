/** A response that ends by itself within this time leaves a connection that can be used again. */
const GRACE_MS = 200;

/** Ends an event stream soon after its last event. The SDK waits for the response to end, and some servers keep it open. */
export function endingAfter(lastEvent: RegExp | undefined, response: Response): Response {
  if (!lastEvent || !response.ok || !response.body) return response;
  const decoder = new TextDecoder();
  let unfinished = '';
  let timer: NodeJS.Timeout | undefined;
  const watcher = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      controller.enqueue(chunk);
      const events = (unfinished + decoder.decode(chunk, { stream: true })).split(/\r?\n\r?\n/);
      unfinished = events.pop() ?? '';
      if (events.some((event) => lastEvent.test(event))) timer ??= setTimeout(() => controller.terminate(), GRACE_MS);
    },
    flush: () => clearTimeout(timer),
  });
  return new Response(response.body.pipeThrough(watcher), response);
}
