import { expect, test } from 'bun:test';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { promisify } from 'node:util';
import { createWorkspace } from '@helve/testkit';
import { upstreamFor, upstreamHeaders } from '../src/network/upstream.ts';

const proxyFor = (host, env) => upstreamFor({ host, port: 443 }, 'https', env)?.origin;

test.each([
  ['example.com', 'example.com', true],
  ['other.test, .EXAMPLE.com', 'a.example.com', true],
  ['*.example.com', 'a.b.example.com', true],
  ['example.com:443', 'example.com', true],
  ['*', 'example.com', true],
  ['192.0.2.0/24', '192.0.2.7', true],
  ['192.0.2.0/30', '192.0.2.7', false],
  ['192.0.2.0/24', 'example.com', false],
  ['example.com:8443', 'example.com', false],
  ['ample.com', 'example.com', false],
])('NO_PROXY=%s and %s: direct is %p', (NO_PROXY, host, isDirect) => {
  const HTTPS_PROXY = 'https://proxy.example.com';
  expect(proxyFor(host, { HTTPS_PROXY, NO_PROXY })).toBe(isDirect ? undefined : HTTPS_PROXY);
});

test('an address may lack its scheme, and a SOCKS address is refused without showing it', () => {
  expect(proxyFor('example.com', { all_proxy: 'proxy.example.com:3128' })).toBe('http://proxy.example.com:3128');
  expect(() => proxyFor('example.com', { HTTPS_PROXY: 'socks5://me:s3@proxy.example.com' })).toThrow(
    /^HTTPS_PROXY must be an http:\/\/ or https:\/\/ address$/,
  );
});

test.each([
  ['a%40b', 'a@b'],
  ['100%sure', '100%sure'],
])('the password %s is sent as %s', (written, sent) => {
  const headers = upstreamHeaders(new URL(`http://me:${written}@proxy.example.com`));
  expect(headers).toEqual({ 'proxy-authorization': `Basic ${btoa(`me:${sent}`)}` });
});

test("an https:// proxy's certificate must be trusted, and is checked against the proxy's own name", async () => {
  using space = createWorkspace();
  space.sh(
    'openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=proxy -addext subjectAltName=IP:127.0.0.1 2>&1',
  );
  const server = createServer({ key: space.read('key'), cert: space.read('cert') });
  server.on('connect', ({ url }, socket) => socket.end(`HTTP/1.1 200 OK\r\n\r\n${url}`));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const script = `import { tunnelThrough } from '../src/network/upstream.ts';
    await tunnelThrough(new URL('https://127.0.0.1:${server.address().port}'), { host: 'example.com', port: 443 })
      .then((socket) => socket.pipe(process.stdout), (error) => console.log(error.message));`;
  // A process reads its trusted certificates only when it starts.
  const run = async (env) =>
    (await promisify(execFile)(process.execPath, ['-e', script], { cwd: import.meta.dir, env })).stdout;
  expect(await run({ NODE_EXTRA_CA_CERTS: space.path('cert') })).toBe('example.com:443');
  expect(await run({})).toMatch(/the proxy 127.0.0.1:\d+ failed with \w*SELF_SIGNED/);
  server.close();
});
