// Measures the agent's own overhead for each step, in a repository of 1,000 files.
import type { BenchAgent } from './agents.ts';
import { type Measurements, medianOf, runOnce, sourceRepository, startRun } from './run.ts';

export async function calls(agent: BenchAgent): Promise<Measurements> {
  using workspace = sourceRepository(1000);
  await runOnce(agent, workspace);
  await using run = await startRun(agent, workspace);
  const file = (index: number): string => workspace.path(`src/0/${index}.ts`);
  const edit = { old_string: 'item100 =', new_string: 'renamed =' };
  return {
    'First request, ms': run.firstRequest.ms,
    'First request, kB': run.firstRequest.bytes / 1000,
    'Read, ms': await medianOf(15, (index) => run.time('Read', { file_path: file(index) })),
    'Edit, ms': await medianOf(15, (index) => run.time('Edit', { file_path: file(index), ...edit })),
    'Bash that reads, ms': await medianOf(15, (index) => run.time('Bash', { command: `echo ${index}` })),
    'Bash that writes, ms': await medianOf(15, (index) => run.time('Bash', { command: `touch made-${index}` })),
    'Peak memory, MB': run.peakMegabytes(),
  };
}

export async function long(agent: BenchAgent): Promise<Measurements> {
  using workspace = sourceRepository(1000);
  await runOnce(agent, workspace);
  await using run = await startRun(agent, workspace);
  const flood = await run.time('Bash', { command: 'yes "compiling a module" | head -c 500000000; touch flooded' });
  const echo = (index: number): Promise<number> => run.time('Bash', { command: `echo ${index}` });
  await medianOf(580, echo);
  return {
    '500 MB of output, ms': flood,
    'Bash at call 600, ms': await medianOf(20, echo),
    'Peak memory at call 600, MB': run.peakMegabytes(),
  };
}
