import { describe, expect, test } from 'bun:test';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { createHarness, hasSandbox, until } from '@helve/testkit';
import { bashTool } from '../src/main.ts';

/** Starts a server on the machine's loopback. */
async function start(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}`, [Symbol.dispose]: () => server.close() };
}
const startSite = () => start(http.createServer((request, response) => request.pipe(response.setHeader('x-a', 'b'))));

/** `answers` are given in order, and the questions are recorded. */
function setUp({ network = {}, answers = [], sandbox, ...options } = {}) {
  const [asked, saved] = [[], []];
  const harness = createHarness({
    tools: [bashTool],
    sandbox: { network, ...sandbox },
    approve: (request, signal) => {
      const answer = answers[asked.push(request) - 1];
      return typeof answer === 'function' ? answer(signal) : answer;
    },
    saveHost: (host) => saved.push(host),
    ...options,
  });
  const sh = async (command, input) => (await harness.run('Bash', { command, ...input })).text;
  return { ...harness, asked, saved, sh };
}

/** The site echoes the body. An empty `--noproxy` sends even a loopback address to the proxy, and `-p` tunnels. */
const viaProxy = (url, flags = '') => `curl -sf --noproxy '' ${flags} -d served ${url}`;

describe.skipIf(process.platform !== 'linux' || !(await hasSandbox()))('the network', () => {
  test.skipIf(!Bun.which('npm'))("npm's check for its own updates is off, so a script asks about no host", async () => {
    await using t = setUp({ answers: [true] });
    expect(await t.sh('npm config get update-notifier')).toBe('false');
  });

  test('connections to one host share a question, and a yes lasts for that command', async () => {
    using site = await startSite();
    await using t = setUp({ answers: [true, { allow: false, reason: 'Not now.' }] });
    expect(await t.sh(`${viaProxy(site.url)} & ${viaProxy(site.url, '-p')}; wait`)).toBe('servedserved');
    expect(t.asked).toMatchObject([{ kind: 'further', tool: 'Bash', host: `localhost:${site.port}` }]);
    expect(await t.sh(`${viaProxy(site.url)}; ${viaProxy(site.url, '-p')}; true`)).toBe(
      `(no output)\n[The sandbox refused a connection to 127.0.0.1:${site.port}: the user refused it, and said: Not now.]`,
    );
    expect([t.asked.length, t.saved]).toEqual([2, []]);
  });

  test('"always" saves the host, and bridges a local port in for the next command', async () => {
    using site = await startSite();
    await using t = setUp({ answers: [{ allow: true, always: true }] });
    expect(await t.sh(viaProxy(site.url))).toBe('served');
    expect(await t.sh(`${viaProxy(site.url)}; curl -s -d direct localhost:${site.port}`)).toBe('serveddirect');
    expect([t.asked.length, t.saved]).toEqual([1, [`localhost:${site.port}`]]);
  });

  test('a host is saved only after the command has ended, so that it is not recorded as its work', async () => {
    using site = await startSite();
    const saveHost = (host) => t.workspace.write('saved', host);
    await using t = setUp({ answers: [{ allow: true, always: true }], saveHost });
    expect(await t.sh(`${viaProxy(site.url)}; ls`)).toBe('served');
    await t.runtime.close();
    expect(t.workspace.read('saved')).toBe(`localhost:${site.port}`);
  });

  test("installers may retry unless the network is closed, and the user's own choice is kept", async () => {
    const command = 'touch log; echo "$npm_config_fetch_retries,$PIP_RETRIES,$CARGO_NET_RETRY"';
    await using open = setUp({ env: { PIP_RETRIES: '7' } });
    await using closed = setUp({ network: false });
    expect([await open.sh(command), await closed.sh(command)]).toEqual([',7,2', '0,0,0']);
  });

  test('a typed line that leaves the sandbox says so, and stays inside with nobody to ask', async () => {
    const notices = [];
    const options = { onNotice: (text) => notices.push(text), permissions: { allow: ['Bash'] } };
    const input = { command: 'false && gh pr list; [ "$HTTPS_PROXY" ] && echo inside || echo outside' };
    await using typed = setUp(options);
    await using unattended = setUp({ ...options, approve: undefined });
    expect((await typed.run('Bash', input, { approved: true })).text).toBe('outside');
    expect(await unattended.sh(input.command)).toBe('inside');
    expect(notices).toEqual(['The whole line runs outside the sandbox.']);
  });

  test('a server that is not a job gets the advice to become one', async () => {
    await using t = setUp();
    expect(await t.sh('touch log; echo "Local: http://localhost:5173/"; sleep 99 &')).toContain(
      'with run_in_background',
    );
  });

  test.each([
    ['network: false', { network: false }, 'has no network'],
    ['no network option', { sandbox: { network: undefined } }, 'has no network'],
    ['bypassPermissions', { permissions: { defaultMode: 'bypassPermissions' } }, 'nobody is here'],
    ['no approver', { approve: undefined }, 'sandbox.network.allowedDomains'],
    ['a denied host', { network: { deniedDomains: ['localhost'] } }, 'deniedDomains'],
  ])('with %s, nobody is asked and the result names the host', async (_, options, reason) => {
    using site = await startSite();
    await using t = setUp({ answers: [true], ...options });
    const text = await t.sh(`${viaProxy(site.url)} 2>/dev/null || true`);
    expect(text).toStartWith(`(no output)\n[The sandbox refused a connection to 127.0.0.1:${site.port}`);
    expect(text).toContain(reason);
    expect(t.asked).toEqual([]);
  });

  test('the timeout does not run out while the user decides', async () => {
    using site = await startSite();
    const afterTimeout = () => until(() => t.workspace.exists('late')).then(() => true);
    await using t = setUp({ answers: [afterTimeout] });
    expect(await t.sh(`(sleep 2.2; touch late) & ${viaProxy(site.url)}`, { timeout: 2000 })).toBe('served');
  });

  test('a question is withdrawn when its command ends', async () => {
    using site = await startSite();
    const never = (signal) => {
      t.workspace.write('asked', '');
      return once(signal, 'abort').then(() => t.workspace.write('withdrawn', ''));
    };
    await using t = setUp({ answers: [never] });
    const text = await t.sh(`${viaProxy(site.url)} & until [ -e asked ]; do sleep 0.01; done; kill $!`);
    expect(text).toContain(`${site.port}: the command ended before the user answered`);
    await until(() => t.workspace.exists('withdrawn'));
  });

  test("a job's question names the job and its call, after that call has ended", async () => {
    using site = await startSite();
    await using t = setUp({ answers: [true] });
    const command = `until [ -e go ]; do sleep 0.01; done; ${viaProxy(site.url)} > part; mv part got`;
    await t.runtime.run({ id: 'first', name: 'Bash', input: { command, run_in_background: true } });
    await t.sh('touch go');
    await until(() => t.workspace.exists('got'));
    expect(t.workspace.read('got')).toBe('served');
    expect(t.asked).toMatchObject([{ callId: 'first', reasons: [expect.stringContaining('job job1 is waiting')] }]);
  });

  test('a bridged port carries any protocol, but not for a command that may only read', async () => {
    // The server speaks first, and answers after the client has finished writing.
    const greet = (socket) => socket.write('hello ', () => socket.pipe(socket));
    using database = await start(net.createServer({ allowHalfOpen: true }, greet));
    await using t = setUp({ network: { allowedDomains: [`localhost:${database.port}`] } });
    const client = `require('net').connect(${database.port}, 'localhost').end('query').pipe(process.stdout)`;
    expect(await t.sh(`${process.execPath} -e "${client}"`)).toBe('hello query');

    const listening = `grep -c ':${database.port.toString(16).toUpperCase()} 0*:0000 0A' /proc/net/tcp`;
    t.runtime.mode = 'bypassPermissions';
    expect(await t.sh(`touch file; ${listening}`)).toBe('1');
    expect(await t.sh(listening)).toStartWith('0\n');
    expect(await t.sh('echo "[$HTTPS_PROXY]"')).toBe('[]');
  });

  test("the user's own proxy is used, and commands do not see its password", async () => {
    const seen = [];
    const record = ({ method, url, headers }) => seen.push([method, url, headers['proxy-authorization']]);
    const server = http.createServer((request, response) => {
      record(request);
      response.end('plain ');
    });
    server.on('connect', (request, socket) => {
      record(request);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.once('data', () => socket.end('HTTP/1.0 200 OK\r\n\r\ntunnelled '));
    });
    using upstream = await start(server);
    const proxy = `http://me:p%40ss@127.0.0.1:${upstream.port}`;
    await using t = setUp({ answers: [true], env: { HTTPS_PROXY: proxy, http_proxy: proxy } });
    const text = await t.sh('curl -s http://192.0.2.1/a?b; curl -sp http://192.0.2.1; env | grep -c p%40ss; true');
    expect(text).toBe('plain tunnelled 0');
    const credentials = `Basic ${btoa('me:p@ss')}`;
    expect(seen).toEqual([
      ['GET', 'http://192.0.2.1/a?b', credentials],
      ['CONNECT', '192.0.2.1:80', credentials],
    ]);
  });

  test('an allowed host that is down is not reported as refused', async () => {
    const { port, url, [Symbol.dispose]: stop } = await startSite();
    stop();
    await using t = setUp({ network: { allowedDomains: ['localhost'] } });
    expect(await t.sh(viaProxy(url))).toContain(`${port} is allowed, but could not be reached from this machine`);
  });

  test.each([
    ['127.0.0.1', true],
    ['::', true],
    ['127.0.0.1', false],
  ])("a job's port on %s, with bridgePorts %p", async (host, bridgePorts) => {
    const { port, url, [Symbol.dispose]: free } = await startSite();
    free();
    await using t = setUp({ sandbox: { bridgePorts } });
    const script = `require('http').createServer((q, r) => q.url === '/exit' ? process.exit() : r.end('served')).listen(${port}, '${host}')`;
    await t.sh(`${process.execPath} -e "${script}"`, { run_in_background: true });
    expect(await t.sh(`until curl -s ${url}; do sleep 0.05; done`)).toBe('served');
    if (bridgePorts) await until(() => t.runtime.jobPorts().includes(port));
    const get = () => fetch(url, { keepalive: false }).then((response) => response.text(), String);
    expect((await get()) === 'served').toBe(bridgePorts);

    await t.sh(`curl -s ${url}/exit`);
    await until(() => t.runtime.jobPorts().length === 0);
    expect(await get()).not.toBe('served');
  });
});
