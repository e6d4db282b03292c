// A stdio server that does not use the SDK, so that it can violate the protocol. Its argument is JSON: see connect.ts.
import { spawn } from 'node:child_process';
import { closeSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const { pages = [['echo']], fault } = JSON.parse(process.argv[2]);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const say = (text) => ({ content: [{ type: 'text', text }] });
const cancelled = [];

const tools = {
  give: ({ result }) => result,
  env: () => say(JSON.stringify(process.env)),
  flood: ({ megabytes }) => say('row 😀\n'.repeat(megabytes * 100_000)),
  hang: ({ marker }) => void (marker && writeFileSync(marker, '')),
  raw: ({ text }, id) => void process.stdout.write(`${text.replaceAll('ID', id)}\n`),
  mute: () => closeSync(1),
  cancelled: () => say(String(cancelled.length)),
  die() {
    console.error('\x1b[31mout of\x07 memory\x1b[0m');
    console.error('    at frame (server.js:1:1)\n'.repeat(30));
    process.exit(7);
  },
  relist({ names }) {
    pages[0] = names;
    send({ method: 'notifications/tools/list_changed' });
    return say('changed');
  },
  refuse() {
    throw new Error('no such record');
  },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: fault === 'toolless' ? {} : { tools: {} },
    serverInfo: { name: 'faulty', version: '1' },
  }),
  'tools/list': ({ cursor = '0' } = {}) => ({
    tools: pages[cursor].map((tool) => (typeof tool === 'string' ? { name: tool, inputSchema: {} } : tool)),
    nextCursor: pages[Number(cursor) + 1] ? String(Number(cursor) + 1) : fault === 'circular' ? cursor : null,
  }),
  'tools/call': ({ name, arguments: input }, id) =>
    (tools[name] ?? (() => say(JSON.stringify({ name, input }))))(input, id),
};

if (fault === 'ignores-sigterm') {
  const child = spawn('sh', ['-c', 'trap "" TERM; exec sleep 60'], { stdio: 'inherit' });
  const daemon = spawn('sh', ['-c', 'trap "" TERM; exec sleep 60'], { stdio: 'ignore', detached: true });
  writeFileSync('pids', `${process.pid} ${child.pid} ${daemon.pid}`);
  process.on('SIGTERM', () => {});
}
if (fault === 'noisy') process.stdout.write('\ufeffstarting');
if (fault === 'dead') tools.die();

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === 'notifications/cancelled') cancelled.push(params.requestId);
  if (id === undefined || fault === 'silent') continue;
  if (fault === 'noisy') {
    console.log('handling a request\n{"level":"info"}\n42\n');
    console.error('trace\n'.repeat(200_000));
  }
  try {
    const result = methods[method](params, id);
    if (result !== undefined) send({ id, result });
  } catch ({ message }) {
    send({ id, error: { code: -32000, message } });
  }
}
