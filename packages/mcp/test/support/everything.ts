import { until } from '@helve/testkit';

export const entryOf = (name) => Bun.resolveSync(`@modelcontextprotocol/server-${name}/dist/index.js`, import.meta.dir);
export const listen = (fetch) => Bun.serve({ hostname: '127.0.0.1', port: 0, fetch });

export async function startEverything(transport) {
  if (transport === 'stdio')
    return { entry: { command: process.execPath, args: [entryOf('everything')] }, [Symbol.dispose]() {} };
  const free = listen(() => new Response());
  const { port } = free;
  await free.stop();
  const child = Bun.spawn([process.execPath, entryOf('everything'), transport], {
    env: { PORT: String(port) },
    stdio: ['ignore', 'ignore', 'ignore'],
  });
  const origin = `http://127.0.0.1:${port}`;
  await until(() => fetch(origin).catch(() => false));
  const entry = transport === 'sse' ? { type: 'sse', url: `${origin}/sse` } : { url: `${origin}/mcp` };
  return { entry, child, [Symbol.dispose]: () => child.kill('SIGKILL') };
}
