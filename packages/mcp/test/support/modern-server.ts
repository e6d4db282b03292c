import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

function create({ era }) {
  const server = new McpServer({ name: 'modern', version: '1' });
  server.registerTool('era', {}, () => ({ content: [{ type: 'text', text: era }] }));
  return server;
}

export const handler = createMcpHandler(create, { legacy: 'reject' });
if (import.meta.main) serveStdio(create, { legacy: 'reject' });
