import path from 'node:path';
import { createWorkspace, startModelServer, toolUse } from '@helve/testkit';

export const API_KEY = 'dummy-key-for-loopback';

/** The command line from its sources, as its first line starts it. HELVE_BIN names a built binary instead. */
export const HELVE = process.env.HELVE_BIN
  ? [process.env.HELVE_BIN]
  : [
      process.execPath,
      '--no-env-file',
      '--config=/dev/null',
      '--no-install',
      path.join(import.meta.dir, '../../src/main.ts'),
    ];

/** A scratch project and a scripted model, with ways to run the real command line against them. */
export async function createProject({ files, git, settings, ...serverOptions } = {}) {
  const workspace = createWorkspace({ files, git });
  const server = await startModelServer(serverOptions);
  const env = { ...workspace.env, ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: server.url };
  const children = [];
  if (settings) workspace.write('../home/.config/helve/settings.json', JSON.stringify(settings));

  function start(args, options = {}) {
    const child = Bun.spawn([...HELVE, ...args], {
      cwd: options.cwd ?? workspace.dir,
      env: { ...env, ...options.env },
      stdin: options.stdin === undefined ? 'ignore' : new Blob([options.stdin]),
      stderr: 'pipe',
    });
    children.push(child);
    const ended = Promise.all([child.exited, child.stdout.text(), child.stderr.text()]).then(
      ([code, stdout, stderr]) => ({
        code,
        stdout,
        stderr,
      }),
    );
    const died = ended.then(({ stderr }) => Promise.reject(new Error(`Helve exited: ${stderr}`)));
    died.catch(() => {});

    let pending = null;
    const agent = {
      child,
      ended,
      /** The request that awaits a reply. */
      async request() {
        pending ??= await Promise.race([server.next(), died]);
        return pending;
      },
      /** Answers the waiting request in any way, and gives the next. */
      async answer(respond) {
        await agent.last(respond);
        return agent.request();
      },
      /** Answers the waiting request, and does not wait for another. */
      async last(respond) {
        const exchange = await agent.request();
        pending = null;
        respond(exchange);
      },
      async call(name, input) {
        return (await agent.answer((exchange) => exchange.reply([toolUse(name, input)]))).results[0];
      },
      async finish(text = 'Done.') {
        await agent.last((exchange) => exchange.reply(text));
        return ended;
      },
    };
    return agent;
  }

  return {
    workspace,
    server,
    env,
    start,
    run: (args, options) => start(args, options).ended,
    async [Symbol.asyncDispose]() {
      for (const child of children) child.kill();
      await Promise.all(children.map((child) => child.exited));
      server.close();
      workspace.remove();
    },
  };
}

export const withoutCacheMarks = (value) =>
  JSON.parse(JSON.stringify(value, (key, child) => (key === 'cache_control' ? undefined : child)));

export const historyOf = (exchange) => JSON.stringify(exchange.request.messages);
