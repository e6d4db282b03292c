// Measures the agent's own overhead for each step, in a repository of 1,000 files.
import type { BenchAgent, ToolInput } from './agents.ts';
import { type AgentRun, type Measurements, median, sourceRepository, startRun } from './run.ts';

async function medianOf(
  run: AgentRun,
  count: number,
  name: string,
  inputFor: (index: number) => ToolInput,
): Promise<number> {
  const times: number[] = [];
  for (let index = 0; index < count; index++) times.push(await run.time(name, inputFor(index)));
  return median(times);
}

async function warmRun<Result>(
  agent: BenchAgent,
  measure: (run: AgentRun, folder: string) => Promise<Result>,
): Promise<Result> {
  using workspace = sourceRepository(1000);
  // An agent's very first start sets up its home folder.
  await (await startRun(agent, workspace))[Symbol.asyncDispose]();
  await using run = await startRun(agent, workspace);
  return await measure(run, workspace.path('src/0'));
}

export const calls = (agent: BenchAgent): Promise<Measurements> =>
  warmRun(agent, async (run, folder) => {
    const edit = { old_string: 'item100 =', new_string: 'renamed =' };
    return {
      'First request, ms': run.firstRequest.ms,
      'First request, kB': run.firstRequest.bytes / 1000,
      'Read, ms': await medianOf(run, 15, 'Read', (index) => ({ file_path: `${folder}/${index}.ts` })),
      'Edit, ms': await medianOf(run, 15, 'Edit', (index) => ({ file_path: `${folder}/${index}.ts`, ...edit })),
      'Bash that reads, ms': await medianOf(run, 15, 'Bash', (index) => ({ command: `echo ${index}` })),
      'Bash that writes, ms': await medianOf(run, 15, 'Bash', (index) => ({ command: `touch made-${index}` })),
      'Peak memory, MB': run.peakMegabytes(),
    };
  });

export const long = (agent: BenchAgent): Promise<Measurements> =>
  warmRun(agent, async (run) => {
    const flood = await run.time('Bash', { command: 'yes "compiling a module" | head -c 500000000; touch flooded' });
    const echo = (index: number): ToolInput => ({ command: `echo ${index}` });
    await medianOf(run, 580, 'Bash', echo);
    return {
      '500 MB of output, ms': flood,
      'Bash at call 600, ms': await medianOf(run, 20, 'Bash', echo),
      'Peak memory at call 600, MB': run.peakMegabytes(),
    };
  });
