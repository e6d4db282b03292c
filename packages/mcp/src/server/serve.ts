import { PassThrough, type Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Runtime } from '@helve/runtime';
import { IDENTITY } from '../identity.ts';
import { reserveStdout } from './stdout.ts';

export interface ServeOptions {
  /** The name that the server reports. The defaults are Helve's own name and version. */
  name?: string;
  version?: string;
  /** Stops the server, as closing its input does. */
  signal?: AbortSignal;
  /** @internal Takes the messages in place of standard output, and is ended when the server stops. */
  output?: Writable;
}

/** Large enough for a big Write call. A longer message closes the connection. */
const MAX_REQUEST_BYTES = 256 * 2 ** 20;
/** After the input ends, running requests have this long to finish before they are cancelled. */
const DRAIN_TIMEOUT_MS = 1000;

/**
 * Offers a runtime's tools over standard input and output, until the input closes. Meanwhile, whatever else the
 * program prints goes to standard error.
 *
 * @example
 * const runtime = createRuntime({ tools: [readTool, myTool] });
 * await serveTools(runtime);
 * await runtime.close();
 */
export async function serveTools(runtime: Pick<Runtime, 'tools' | 'run'>, options: ServeOptions = {}): Promise<void> {
  const { name = IDENTITY.name, version = IDENTITY.version, signal } = options;
  const [{ serveStdio, StdioServerTransport }, { createServer }] = await Promise.all([
    import('@modelcontextprotocol/server/stdio'),
    import('./server.ts'),
  ]);
  const stdout = reserveStdout();
  const { output = stdout.stream } = options;
  const running = new Set<Promise<unknown>>();
  const run: Runtime['run'] = (...call) => {
    const result = runtime.run(...call).finally(() => running.delete(result));
    running.add(result);
    return result;
  };
  const input = stdinWithDelayedEnd(() => Promise.all(running));
  const transport = new StdioServerTransport(input, output, { maxBufferSize: MAX_REQUEST_BYTES });
  serveStdio(({ era }) => createServer({ tools: runtime.tools, run }, { name, version }, era), {
    transport,
    onerror: (error) =>
      console.error(`${name}: ${error.name === 'ZodError' ? 'A line of input is not JSON-RPC.' : error.message}`),
  });
  await new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => resolve(onclose?.());
    if (signal?.aborted) void transport.close();
    signal?.addEventListener('abort', () => void transport.close());
  });
  // Closing has cancelled the running calls. Wait, so that a call that was changing files can clean up.
  await Promise.all(running);
  process.stdin.unpipe(input);
  await new Promise((flushed) => output.end(flushed));
  stdout.release();
}

/** Standard input, with its end delayed briefly, because the SDK sends no responses after the end. */
function stdinWithDelayedEnd(idle: () => Promise<unknown>): PassThrough {
  const input = new PassThrough();
  const end = async (): Promise<void> => {
    // Yield to the event loop, so that the last requests reach the runtime and their responses are written.
    await sleep(0);
    await Promise.race([idle(), sleep(DRAIN_TIMEOUT_MS, undefined, { ref: false })]);
    await sleep(0);
    input.end();
  };
  return process.stdin.once('end', end).once('error', end).pipe(input, { end: false });
}
