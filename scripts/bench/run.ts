import fs from 'node:fs';
import { createWorkspace, type Exchange, startModelServer, toolUse, type Workspace } from '@helve/testkit';
import type { BenchAgent, ToolInput } from './agents.ts';

/** Measured values by name. The name includes the unit. */
export type Measurements = Record<string, number>;

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** One agent process, driven a call at a time by a model that answers at once. */
export interface AgentRun extends AsyncDisposable {
  firstRequest: { ms: number; bytes: number };
  /** Milliseconds from the reply that holds the call to the request that holds its result. */
  time(name: string, input: ToolInput, expected?: 'success' | 'any result'): Promise<number>;
  /** The agent's peak memory, plus the proportional share (PSS) of its helper processes. */
  peakMegabytes(): number;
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
    env: { ...workspace.env, ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_BASE_URL: server.url, ...env },
    stdout: 'ignore',
    onExit: () => arrival.reject(new Error(`${agent.name} exited early.`)),
  });
  let { exchange, at } = await arrival.promise;

  return {
    firstRequest: { ms: at - startedAt, bytes: Buffer.byteLength(JSON.stringify(exchange.request)) },
    async time(name, input, expected = 'success') {
      arrival = Promise.withResolvers();
      const sentAt = performance.now();
      exchange.reply([toolUse(...(agent.translate?.(name, input) ?? [name, input]))]);
      ({ exchange, at } = await arrival.promise);
      const failure = exchange.results.find(({ isError }) => isError);
      if (failure && expected === 'success') throw new Error(`${agent.name}: ${name} failed: ${failure.text}`);
      return at - sentAt;
    },
    peakMegabytes() {
      const helpers = descendantsOf(child.pid).map((pid) => kilobytes(`${pid}/smaps_rollup`, 'Pss'));
      return helpers.reduce((sum, share) => sum + share, kilobytes(`${child.pid}/status`, 'VmHWM')) / 1024;
    },
    async [Symbol.asyncDispose]() {
      exchange.reply('Done.');
      await child.exited;
      server.close();
    },
  };
}

function readProc(file: string): string {
  try {
    return fs.readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return ''; // The process has just ended.
  }
}

const kilobytes = (file: string, field: string): number =>
  Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(readProc(file))?.[1] ?? 0);

export function descendantsOf(parent: number): number[] {
  const parentOf = (pid: number): number => Number(/^PPid:\s*(\d+)/m.exec(readProc(`${pid}/status`))?.[1]);
  const children = Map.groupBy(fs.readdirSync('/proc').map(Number).filter(Boolean), parentOf);
  const below = (pid: number): number[] => (children.get(pid) ?? []).flatMap((child) => [child, ...below(child)]);
  return below(parent);
}
