import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Runtime } from '@helve/runtime';
import { IDENTITY } from '../identity.ts';
import { reserveStdout } from './stdout.ts';

export interface ServeOptions {
  /** How the server introduces itself. The default is Helve's own name and version. */
  name?: string;
  version?: string;
  /** Ends the serving as the end of the input does. */
  signal?: AbortSignal;
}

/** Room for a large Write. A longer message ends the connection. */
const LARGEST_REQUEST = 256 * 2 ** 20;
/** Requests that were piped in get this long to be answered after the input ends. Then they are cancelled. */
const LAST_ANSWERS_MS = 1000;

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
  const running = new Set<Promise<unknown>>();
  const run: Runtime['run'] = (...call) => {
    const result = runtime.run(...call).finally(() => running.delete(result));
    running.add(result);
    return result;
  };
  const input = lingeringStdin(() => Promise.all(running));
  const transport = new StdioServerTransport(input, stdout.stream, { maxBufferSize: LARGEST_REQUEST });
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
  // Closing cancelled them. A call that was changing files gets to put them in order.
  await Promise.all(running);
  process.stdin.unpipe(input);
  await new Promise((flushed) => stdout.stream.end(flushed));
  stdout.release();
}

/** Standard input, with its end held back for a moment, since the SDK answers nothing after it. */
function lingeringStdin(idle: () => Promise<unknown>): PassThrough {
  const input = new PassThrough();
  const end = async (): Promise<void> => {
    // The pauses let the last requests reach the runtime, and their answers the output.
    await sleep(0);
    await Promise.race([idle(), sleep(LAST_ANSWERS_MS, undefined, { ref: false })]);
    await sleep(0);
    input.end();
  };
  return process.stdin.once('end', end).once('error', end).pipe(input, { end: false });
}
