// `bun run bench [calls|long|screen|scale|data|features]... [--rounds N] [--claude PROGRAM] [--pi PROGRAM]`. It needs Linux.
import { parseArgs } from 'node:util';
import { type BenchAgent, claudeCode, helve, pi } from './bench/agents.ts';
import { calls, long } from './bench/calls.ts';
import { features } from './bench/features.ts';
import { type Measurements, median } from './bench/run.ts';
import { data, scale } from './bench/scale.ts';
import { screen } from './bench/screen.ts';

const { values, positionals } = parseArgs({
  options: { rounds: { type: 'string' }, claude: { type: 'string' }, pi: { type: 'string' } },
  allowPositionals: true,
});
const allAgents = [helve, ...(values.claude ? [claudeCode(values.claude)] : []), ...(values.pi ? [pi(values.pi)] : [])];

const SUITES: Record<
  string,
  { measure(agent: BenchAgent): Promise<Measurements>; agents: BenchAgent[]; rounds: number }
> = {
  calls: { measure: calls, agents: allAgents, rounds: 5 },
  long: { measure: long, agents: allAgents, rounds: 3 },
  screen: { measure: screen, agents: [helve], rounds: 5 },
  data: { measure: data, agents: [helve], rounds: 1 },
  scale: { measure: scale, agents: [helve], rounds: 1 },
  features: { measure: features, agents: [helve], rounds: 1 },
};

const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;
const rounded = (value: number): string => value.toLocaleString('en', { maximumFractionDigits: value < 20 ? 1 : 0 });

for (const name of positionals.length ? positionals : ['calls']) {
  const suite = SUITES[name];
  if (!suite) throw new Error(`There is no suite ${name}. They are: ${Object.keys(SUITES).join(', ')}.`);
  // The agents alternate, so that a slow period on the machine affects all of them equally.
  const columns = suite.agents.map((agent) => ({ agent, rounds: [] as Measurements[] }));
  for (let round = 0; round < Number(values.rounds ?? suite.rounds); round++) {
    for (const { agent, rounds } of columns) rounds.push(await suite.measure(agent));
  }
  console.log(
    `\n${row([name, ...columns.map(({ agent }) => agent.name)])}\n${row(['---', ...columns.map(() => '---:')])}`,
  );
  for (const metric of Object.keys(columns[0]?.rounds[0] ?? {})) {
    console.log(
      row([metric, ...columns.map(({ rounds }) => rounded(median(rounds.map((each) => each[metric] ?? Number.NaN))))]),
    );
  }
}
