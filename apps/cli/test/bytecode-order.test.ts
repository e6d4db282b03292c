import { expect, test } from 'bun:test';
import { createWorkspace } from '@helve/testkit';
import { recordBytecodeOrder } from '../../../scripts/build/bytecode-order.ts';

const MODULE = JSON.stringify(`${import.meta.dir}/../../../scripts/build/bytecode-order.ts`);

test("the build's trial run needs no git, and gets no home folder, key or proxy from the environment", () => {
  using space = createWorkspace();
  space.write('trial', '#!/bin/sh\necho "$HOME $ANTHROPIC_API_KEY $HTTP_PROXY" > "$BUN_BYTECODE_ORDER_OUT"\n', 0o755);
  const code = `await require(${MODULE}).recordBytecodeOrder(process.cwd() + '/trial', process.cwd())`;
  const env = { PATH: space.dir, HOME: space.home, ANTHROPIC_API_KEY: 'own', HTTP_PROXY: 'http://proxy.example.com' };
  const { stderr } = Bun.spawnSync([process.execPath, '-e', code], { cwd: space.dir, env });
  expect(String(stderr)).toBe('');
  for (const given of ['headless.order', 'terminal.order'].map(space.read)) {
    expect(given).toEndWith('/home dummy \n');
    expect(given).not.toContain(space.home);
  }
});

test('a trial run that records nothing is an error, so that the build can go on without it', async () => {
  using space = createWorkspace();
  space.write('trial', '#!/bin/sh\nexit 1\n', 0o755);
  await expect(recordBytecodeOrder(space.path('trial'), space.dir)).rejects.toThrow('without recording');
});
