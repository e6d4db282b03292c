import { expect, test } from 'bun:test';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { promisify } from 'node:util';
import { createWorkspace } from '@helve/testkit';
import { fetchWith } from './support.ts';

test("a certificate must be trusted, and is checked against the URL's host rather than the address", async () => {
  using space = createWorkspace();
  space.sh(
    'openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=site -addext subjectAltName=DNS:localhost 2>&1',
  );
  const site = createServer({ key: space.read('key'), cert: space.read('cert') }, (_, response) => response.end('Hi'));
  await once(site.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = site.address();
  expect((await fetchWith({ url: `https://127.0.0.1:${port}` })).text).toMatch(/self.signed certificate/);

  // A process reads its trusted certificates only when it starts.
  const script = `import { fetchWith } from './support.ts';
    for (const host of ['localhost', '127.0.0.1'])
      console.log((await fetchWith({ url: 'https://' + host + ':${port}' }, { approve: () => true })).text);`;
  const env = { ...space.env, NODE_EXTRA_CA_CERTS: space.path('cert') };
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', script], { cwd: import.meta.dir, env });
  expect(stdout).toMatch(/^Hi\n.*does not match certificate/);
  site.close();
}, 30_000);
