import { expect, test } from 'bun:test';
import path from 'node:path';

// A cloud's SDK may look for credentials on the network, so it runs where there is only loopback.
const ISOLATED = ['bwrap', '--unshare-net', '--die-with-parent', '--dev-bind', '/', '/'];

test.skipIf(process.platform !== 'linux')(
  'Claude works on Bedrock and Vertex',
  async () => {
    const cases = path.join(import.meta.dir, 'support/clouds.ts');
    const { PATH, HELVE_BIN } = process.env;
    const child = Bun.spawn([...ISOLATED, process.execPath, 'test', '--timeout=60000', cases], {
      env: { PATH, HELVE_BIN },
      stderr: 'pipe',
    });
    expect(await child.stderr.text()).toMatch(/ 2 pass\n 0 fail/);
  },
  120_000,
);
