import { headOf } from '@helve/core/internal';
import { serveTools } from '@helve/mcp';
import type { Runtime } from '@helve/runtime';
import { finishBeforeExit, shutdownSignal } from '../shutdown.ts';
import type { Workbench } from '../workbench.ts';

/** `helve mcp serve`. Gives the exit code once the client closes the input. */
export async function serveMcp({ runtime, checkpoints }: Workbench): Promise<number> {
  // The client's turns cannot be seen from here, so `helve undo` takes back a call at a time.
  const run: Runtime['run'] = (call, options) => {
    const label = headOf(`${call.name} ${JSON.stringify(call.input ?? {})}`, 80);
    const onStart = (): void => {
      checkpoints.beginTurn({ label });
      options?.onStart?.();
    };
    return runtime.run(call, { ...options, onStart });
  };
  if (process.stdin.isTTY) console.error('Serving MCP on standard input and output. Press Ctrl+D to end.');
  await finishBeforeExit(serveTools({ tools: runtime.tools, run }, { signal: shutdownSignal }));
  return 0;
}
