import { expect, test } from 'bun:test';
import { createWorkspace } from '@helve/testkit';
import { createHost } from '../src/main.ts';

test.each(['.venv/bin', '../home/tools/bin'])('the host runs no program from %s', async (folder) => {
  using space = createWorkspace({ files: { 'app/a': '' }, git: true });
  for (const name of ['git', 'bash', 'bwrap'])
    space.write(`${folder}/${name}`, `#!/bin/sh\n: > ${space.dir}/ran\n`, 0o755);
  const env = { ...space.env, PATH: space.path(folder), HOME: space.path('../home'), TMPDIR: space.path('app') };
  const host = createHost({ workspace: space.path('app'), env, sandbox: 'auto', writableFolders: ['~/tools'] });
  expect(await host.inspector.git(['status'], space.dir)).toBeUndefined();
  await host.sandboxStatus();
  await host.close();
  expect(space.exists('ran')).toBe(false);
});
