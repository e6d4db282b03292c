import { afterAll, test as anyTest, expect, setDefaultTimeout } from 'bun:test';
import { once } from 'node:events';
import net from 'node:net';
import { createHarness, hasSandbox } from '@helve/testkit';
import { bashTool } from '../src/main.ts';

setDefaultTimeout(60_000);
const test = anyTest.skipIf(process.platform !== 'linux' || !(await hasSandbox()));

async function listen() {
  const server = net.createServer((socket) => socket.end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, port: server.address().port };
}
const [open, closed] = [await listen(), await listen()];
closed.server.close();

const harness = createHarness({
  tools: [bashTool],
  git: true,
  files: { 'a.txt': 'a\n' },
  permissions: { allow: ['Bash'] },
});
harness.workspace.write('fail', '#!/bin/sh\necho "$1"; exit 1\n', 0o755);
harness.workspace.write('pip', '#!/bin/sh\nexit 1\n', 0o755);
harness.workspace.write('../home/.netrc', 'private-value\n');
harness.workspace.sh('git init -q --bare ../remote.git');
harness.workspace.write('push', '#!/bin/sh\ngit push ../remote.git work\n', 0o755);
harness.workspace.write('read', '#!/bin/sh\ncat ~/.netrc\n', 0o755);
afterAll(async () => {
  open.server.close();
  await harness[Symbol.asyncDispose]();
});

async function hintOf(command) {
  const ports = { OPEN: open.port, CLOSED: closed.port };
  const { data } = await harness.run('Bash', { command: command.replace(/OPEN|CLOSED/, (name) => ports[name]) });
  expect(data.kind).toBe('finished');
  return data.sandboxHint;
}

test.each([
  ['ps aux | grep vite', 'ps sees only'],
  ['timeout 5 ss -ltn', 'ss sees only'],
  ['curl -s localhost:OPEN 2>/dev/null || echo DOWN', 'A server on the machine listens'],
  ['curl -s http://127.0.0.1:CLOSED/health', 'the machine has none'],
  ['./fail "connect ECONNREFUSED 127.0.0.1:OPEN" 2>&1 | tail -5', 'A server on the machine listens'],
  ['./fail "No matching distribution (from versions: none)" | tail -1', 'has no network'],
  ['./fail "[Errno 111] Connection refused" | tail', "one of the machine's ports"],
  ['./fail "npm error If you are behind a proxy, please make sure" | tail -3', 'add localhost:PORT to'],
  ['./pip install --index-url http://localhost:OPEN/simple x | tail -1', 'A server on the machine listens'],
  ['./fail "net::ERR_NAME_NOT_RESOLVED at https://example.com"', 'has no network'],
  ['./push 2>&1 | tail', 'the remote is a folder elsewhere'],
  ['./fail "Cannot connect to the Docker daemon" | head', 'sockets'],
  ['./read 2>&1 | tail', 'hides credentials'],
])('%s gets a hint', async (command, hint) => {
  expect(await hintOf(command)).toContain(hint);
});

test.each([
  'grep ps a.txt',
  './pip install --index-url http://localhost:CLOSED/simple x',
  './fail "ok 1 retries on connection refused" | tail',
  './fail "connect ECONNREFUSED 127.0.0.1:CLOSED"',
  './fail "FAIL handles EROFS and EPERM" | tail',
  './fail "EPERM: operation not permitted, open $PWD/a.txt"',
  './fail "getaddrinfo ENOTFOUND api.invalid"',
  './fail "ModuleNotFoundError: No module named x"',
  './fail " WARN  Issue while reading .netrc: EACCES"',
  './fail "ERROR:dbus/bus.cc: Failed to connect to the bus"',
])('%s gets none', async (command) => {
  expect(await hintOf(command)).toBeUndefined();
});
