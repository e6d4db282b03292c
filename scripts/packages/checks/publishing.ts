import assert from 'node:assert/strict';
import path from 'node:path';
import { run } from '../run.ts';
import { ROOT } from '../workspaces.ts';
import type { CleanEnvironment } from './clean-environment.ts';

/** Publishes one package to a registry on loopback: as a dry run, for real, and again. */
export async function checkPublishing(clean: CleanEnvironment): Promise<void> {
  const published = new Map<string, unknown>();
  using registry = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    async fetch(request) {
      const name = decodeURIComponent(new URL(request.url).pathname.slice(1));
      if (request.method === 'PUT') published.set(name, await request.json());
      return Response.json(published.get(name) ?? {}, { status: published.has(name) ? 200 : 404 });
    },
  });
  const npmrc = path.join(clean.folder('publisher'), '.npmrc');
  await Bun.write(npmrc, `//${registry.url.host}/:_authToken=dummy\nupdate-notifier=false\n`);
  const env = { ...clean.env, NPM_CONFIG_USERCONFIG: npmrc, NPM_CONFIG_REGISTRY: registry.url.href };
  const publish = (...flags: string[]): Promise<string> =>
    run([process.execPath, 'scripts/publish.ts', 'tool-glob', '--registry', registry.url.href, ...flags], ROOT, env);

  assert.match(await publish('--dry-run'), /Would publish @helve\/tool-glob/);
  assert.equal(published.size, 0);
  await publish();
  assert.deepEqual([...published.keys()], ['@helve/core', '@helve/ui', '@helve/tool-glob']);
  assert.doesNotMatch(JSON.stringify([...published.values()]), /workspace:/);
  assert.doesNotMatch(await publish(), /^Published/m);
}
