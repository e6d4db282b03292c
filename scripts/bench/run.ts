import { createWorkspace, type Exchange, startModelServer, toolUse, type Workspace } from '@helve/testkit';
import { type BenchAgent, modelEnv, type ToolInput } from './agents.ts';
import { peakMegabytes } from './processes.ts';

/** Measured values by name. The name includes the unit. */
export type Measurements = Record<string, number>;

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

export const labelled = (label: string, measurements: Measurements): Measurements =>
  Object.fromEntries(Object.entries(measurements).map(([name, value]) => [`${label}: ${name}`, value]));

/** The median of `count` measurements, taken one after another. */
export async function medianOf(count: number, measure: (index: number) => Promise<number>): Promise<number> {
  const values: number[] = [];
  for (let index = 0; index < count; index++) values.push(await measure(index));
  return median(values);
}

export async function millisecondsOf(work: () => unknown): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export function sourceRepository(fileCount: number, lines = 200): Workspace {
  const workspace = createWorkspace({ git: true });
  for (let file = 0; file < fileCount; file++) {
    const source = Array.from({ length: lines }, (_, line) => `export const item${line} = ${file};\n`).join('');
    workspace.write(`src/${Math.floor(file / 1000)}/${file}.ts`, source);
  }
  workspace.sh("git config gc.auto 0 && git add . && git commit -qm 'Add the sources'");
  return workspace;
}

/** One headless agent process, driven a call at a time by a model that answers at once. */
export interface AgentRun extends AsyncDisposable {
  firstRequest: { ms: number; bytes: number };
  /** The text of the last call's result. */
  readonly result: string;
  /** Milliseconds from the reply that holds the call to the request that holds its result. */
  time(name: string, input: ToolInput, expected?: 'success' | 'any result'): Promise<number>;
  peakMegabytes(): number;
}

export async function startRun(agent: BenchAgent, workspace: Workspace, flags: string[] = []): Promise<AgentRun> {
  let arrival = Promise.withResolvers<{ exchange: Exchange; at: number }>();
  const server = await startModelServer({
    strict: false,
    // A request with no tools is for a title or a summary.
    respond: (exchange) =>
      exchange.request.tools?.length ? arrival.resolve({ exchange, at: performance.now() }) : exchange.reply('Noted.'),
  });
  const { argv, env } = agent.launch(workspace, server.url);
  const startedAt = performance.now();
  const child = Bun.spawn([...argv, ...flags], {
    cwd: workspace.dir,
    env: { ...modelEnv(workspace, server.url), ...env },
    stdout: 'ignore',
    onExit: () => arrival.reject(new Error(`${agent.name} exited early.`)),
  });
  let { exchange, at } = await arrival.promise;

  return {
    firstRequest: { ms: at - startedAt, bytes: Buffer.byteLength(JSON.stringify(exchange.request)) },
    get result() {
      return exchange.results[0]?.text ?? '';
    },
    async time(name, input, expected = 'success') {
      arrival = Promise.withResolvers();
      const sentAt = performance.now();
      exchange.reply([toolUse(...(agent.translate?.(name, input) ?? [name, input]))]);
      ({ exchange, at } = await arrival.promise);
      const failure = exchange.results.find(({ isError }) => isError);
      if (failure && expected === 'success') throw new Error(`${agent.name}: ${name} failed: ${failure.text}`);
      return at - sentAt;
    },
    peakMegabytes: () => peakMegabytes(child.pid),
    async [Symbol.asyncDispose]() {
      exchange.reply('Done.');
      await child.exited;
      server.close();
    },
  };
}

/** Runs one turn with no calls, which sets up the agent's home folder and stores a conversation. */
export async function runOnce(agent: BenchAgent, workspace: Workspace): Promise<void> {
  await (await startRun(agent, workspace))[Symbol.asyncDispose]();
}
