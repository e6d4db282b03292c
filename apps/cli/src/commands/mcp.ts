import { serveTools } from '@helve/mcp';
import type { Runtime } from '@helve/runtime';

/** `helve mcp serve`. Gives the exit code once the client closes the input. */
export async function serveMcp(runtime: Runtime): Promise<number> {
  if (process.stdin.isTTY) console.error('Serving MCP on standard input and output. Press Ctrl+D to end.');
  await serveTools(runtime);
  return 0;
}
