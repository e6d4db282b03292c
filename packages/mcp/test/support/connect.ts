import { createHarness, createWorkspace } from '@helve/testkit';
import { connectServers } from '../../src/main.ts';

/**
 * The config of a server with these `pages` of tools and this `fault`. A tool without an implementation echoes its
 * call.
 */
export const faultyServer = (options = {}, entry = {}) => ({
  command: process.execPath,
  args: [`${import.meta.dir}/faulty-server.mjs`, JSON.stringify(options)],
  ...entry,
});

/** The servers' tools in the real pipeline, each allowed unless `permissions` says otherwise. */
export async function connect(entries, { env, deadlineMs, roots, loginFolder, ...options } = {}) {
  const folder = createWorkspace();
  const servers = connectServers(entries, {
    cwd: folder.dir,
    env: { ...folder.env, ...env },
    deadlineMs,
    roots,
    loginFolder,
  });
  const tools = await servers.tools;
  const harness = createHarness({ tools, ...options });
  return {
    folder,
    servers,
    tools,
    names: tools.map(({ name }) => name),
    run: harness.run,
    state: (name) => servers.states().find((state) => state.name === name),
    async [Symbol.asyncDispose]() {
      await Promise.all([servers.close(), harness.close()]);
      folder.remove();
    },
  };
}

/** A process that has ended but was not yet reaped does not count. */
export const isAlive = (pid) =>
  /^\s*[^Z\s]/.test(Bun.spawnSync(['ps', '-o', 'stat=', '-p', String(pid)]).stdout.toString());
