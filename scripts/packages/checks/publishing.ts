import assert from 'node:assert/strict';
import path from 'node:path';
import { run } from '../run.ts';
import { publicWorkspaces, ROOT } from '../workspaces.ts';
import type { CleanEnvironment } from './clean-environment.ts';

/** Publishes one package to a registry on loopback: without a login, as a dry run, for real, and again. */
export async function checkPublishing(clean: CleanEnvironment): Promise<void> {
  const published = new Map<string, unknown>();
  using registry = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    async fetch(request) {
      const name = decodeURIComponent(new URL(request.url).pathname.slice(1));
      if (name === '-/whoami') return Response.json({ username: 'check' });
      if (request.method === 'PUT') published.set(name, await request.json());
      return Response.json(published.get(name) ?? {}, { status: published.has(name) ? 200 : 404 });
    },
  });
  const npmrc = path.join(clean.folder('publisher'), '.npmrc');
  const env = { ...clean.env, NPM_CONFIG_USERCONFIG: npmrc, NPM_CONFIG_REGISTRY: registry.url.href };
  const publish = (...flags: string[]): Promise<string> =>
    run([process.execPath, 'scripts/publish.ts', 'tool-glob', '--registry', registry.url.href, ...flags], ROOT, env);

  await assert.rejects(publish(), /You are not logged in/);
  await Bun.write(npmrc, `//${registry.url.host}/:_authToken=dummy\n`);
  assert.match(await publish('--dry-run'), /Would publish @helve\/tool-glob/);
  assert.equal(published.size, 0);
  await publish();
  const order = [...published.keys()];
  assert.ok(order.includes('@helve/tool-glob') && order.includes('@helve/runtime'), `It published only ${order}.`);
  for (const { name, dependencies } of publicWorkspaces().filter(({ name }) => published.has(name))) {
    const needed = Object.keys(dependencies).filter((each) => each.startsWith('@helve/'));
    const before = order.slice(0, order.indexOf(name));
    for (const each of needed) assert.ok(before.includes(each), `${each} was not published before ${name}.`);
  }
  assert.doesNotMatch(JSON.stringify([...published.values()]), /"workspace:/);
  assert.doesNotMatch(await publish(), /^Published/m);
}
