// Measures skills, subagents, review, the proxy and rewind at ten times their usual size, and checks each job's effect.
import assert from 'node:assert/strict';
import { createWorkspace, type ModelServer, startModelServer, toolUse, type Workspace } from '@helve/testkit';
import { KEYS, Pty } from '../../apps/cli/test/support/pty.ts';
import { HELVE_BINARY, helve, modelEnv } from './agents.ts';
import { peakMegabytes } from './processes.ts';
import { labelled, type Measurements, medianOf, millisecondsOf, sourceRepository, startRun } from './run.ts';

/** Helve's terminal in `auto` mode. */
class Screen extends Pty {
  constructor(workspace: Workspace, server: ModelServer) {
    const env = modelEnv(workspace, server.url);
    super([HELVE_BINARY, '--permission-mode', 'auto'], { cwd: workspace.dir, env, columns: 100, rows: 30 });
  }

  /** Milliseconds from typing the keys until the screen shows `expected`. */
  time(keys: string, expected: string | RegExp): Promise<number> {
    return millisecondsOf(() => {
      this.type(keys);
      return this.waitFor(expected);
    });
  }

  /** Runs a turn of one command, and returns the milliseconds until its summary of changes is shown. */
  turn(server: ModelServer, prompt: string, command: string): Promise<number> {
    return millisecondsOf(async () => {
      this.type(prompt, KEYS.enter);
      (await server.next()).reply([toolUse('Bash', { command })]);
      (await server.next()).reply(`Finished: ${prompt}`);
      await this.waitForIdle(new RegExp(`Finished: ${prompt}.*/review`, 's'));
    });
  }
}

async function skills(): Promise<Measurements> {
  using workspace = createWorkspace();
  for (let index = 1; index <= 500; index++) {
    const description = `Use this for topic${index}. ${'It says when the skill applies. '.repeat(8)}`;
    const text = `---\ndescription: ${description}\n---\n${`Follow step ${index}.\n`.repeat(300)}`;
    workspace.write(`${workspace.home}/.config/helve/skills/deploy-service-${index}/SKILL.md`, text);
  }
  await using run = await startRun(helve, workspace);
  await run.time('Skill', { skill: 'topic500' }, 'any result');
  assert.match(run.result, /deploy-service-500/);
  const load = await run.time('Skill', { skill: 'deploy-service-500' });
  assert.match(run.result, /Follow step 500\./);
  return labelled('500 skills', {
    'first request, ms': run.firstRequest.ms,
    'first request, kB': run.firstRequest.bytes / 1000,
    'loading one, ms': load,
    'peak MB': run.peakMegabytes(),
  });
}

async function subagents(): Promise<Measurements> {
  using workspace = sourceRepository(1000);
  using server = await startModelServer({ strict: false });
  await using screen = new Screen(workspace, server);
  await screen.waitFor('% context');
  screen.type('Delegate.', KEYS.enter);
  const parts = [0, 1, 2, 3, 4, 5, 6, 7];
  const parent = await server.next();
  const ms = await millisecondsOf(async () => {
    parent.reply(parts.map((part) => toolUse('Agent', { description: `Do part ${part}`, prompt: 'Do it.' })));
    // No subagent is answered until all eight wait, so they must be running at once.
    const waiting = () => Promise.all(parts.map(() => server.next()));
    for (let step = 0; step < 25; step++) {
      for (const [part, exchange] of (await waiting()).entries()) {
        const file_path = `src/0/${step * parts.length + part}.ts`;
        exchange.reply([toolUse('Read', { file_path }), toolUse('Bash', { command: `echo >> ${file_path}` })]);
      }
    }
    for (const exchange of await waiting()) exchange.reply('Done.');
    (await server.next()).reply('All done.');
    await screen.waitForIdle('200 files changed');
  });
  assert.match(workspace.git('diff', '--shortstat'), /200 files changed, 200 insertions/);
  return labelled('8 subagents', { '50 calls each, ms': ms, 'peak MB': peakMegabytes(screen.child.pid) });
}

async function review(): Promise<Measurements> {
  using workspace = sourceRepository(5000);
  using server = await startModelServer({ strict: false });
  await using screen = new Screen(workspace, server);
  await screen.waitFor('% context');
  const measurements = {
    'the turn that changes them, ms': await screen.turn(server, 'Rename', 'sed -i s/item100/renamed/ src/*/*.ts'),
    '/diff, ms': await screen.time(`/diff${KEYS.enter}`, '/review all show the rest'),
    'opening /review, ms': await screen.time(`/review${KEYS.enter}`, '1 of 5000'),
    'a key, ms': await medianOf(50, (index) => screen.time(KEYS.down, `${index + 2} of 5000`)),
    'paging to the end, ms': await screen.time(KEYS.pageDown.repeat(200), '5000 of 5000'),
    'reverting a file, ms': await screen.time('r', 'Reverted the file'),
    'peak MB': peakMegabytes(screen.child.pid),
  };
  assert.match(workspace.git('diff', '--shortstat'), /4999 files changed/);
  return labelled('Review of 5,000 files', measurements);
}

async function download(): Promise<Measurements> {
  using workspace = createWorkspace();
  const file = `${workspace.home}/download`;
  const checksum = workspace.sh(`head -c 500000000 /dev/urandom | tee ${file} | cksum`);
  // Unlike 127.0.0.1, this address is not bridged into the sandbox, so only the proxy leads to it.
  await using server = Bun.serve({ hostname: '127.0.0.2', port: 0, fetch: () => new Response(Bun.file(file)) });
  const settings = { sandbox: { network: { allowedDomains: [server.url.host] } } };
  await using run = await startRun(helve, workspace, ['--settings', JSON.stringify(settings)]);
  const time = async (flags: string): Promise<number> => {
    const ms = await run.time('Bash', { command: `curl -sS ${flags} ${server.url} | cksum` });
    assert.equal(run.result.trim(), checksum);
    return ms;
  };
  return labelled('500 MB through the proxy', {
    'as HTTP, ms': await time(''),
    'in a tunnel, as HTTPS is, ms': await time('--proxytunnel'),
    'to a client that reads 100 MB/s, ms': await time('--proxytunnel --limit-rate 100M'),
    'peak MB': run.peakMegabytes(),
  });
}

async function rewind(): Promise<Measurements> {
  using workspace = sourceRepository(1000);
  using server = await startModelServer({ strict: false });
  await using screen = new Screen(workspace, server);
  await screen.waitFor('% context');
  let turns = 0;
  const turn = (): Promise<number> =>
    screen.turn(server, `Step ${++turns}`, `echo ${turns} | tee -a log.txt >> src/0/${turns - 1}.ts`);
  const [first, , last] = [await medianOf(20, turn), await medianOf(960, turn), await medianOf(20, turn)];
  assert.match(workspace.git('diff', '--shortstat'), /1000 files changed/);
  const measurements = {
    'an early turn, ms': first,
    'a late turn, ms': last,
    'opening /rewind, ms': await screen.time(`/rewind${KEYS.enter}`, '1000 of 1000'),
    'the plan for the first turn, ms': await screen.time(KEYS.home + KEYS.enter, 'Enter to rewind'),
    'rewinding to it, ms': await screen.time(KEYS.enter, 'back to before request 1.'),
    'peak MB': peakMegabytes(screen.child.pid),
  };
  assert.equal(workspace.git('status', '--porcelain'), '');
  return labelled('1,000 turns', measurements);
}

export async function features(): Promise<Measurements> {
  const measurements = {};
  for (const job of [skills, subagents, review, download, rewind]) Object.assign(measurements, await job());
  return measurements;
}
