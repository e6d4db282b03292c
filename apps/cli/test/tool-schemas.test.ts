import { expect, test } from 'bun:test';
import { describeTools } from '../src/agent/prefix.ts';
import { agentBoundTools, builtInTools } from '../src/tools.ts';
import { createProject } from './support/cli.ts';

const schemasOf = (tools) => Object.fromEntries(tools.map(({ name, input_schema }) => [name, input_schema]));

// The build converts the schemas ahead of time, so this matters when HELVE_BIN names the binary.
test("the program sends the schemas that the tools' sources give", async () => {
  await using project = await createProject({ files: { '.helve/skills/a/SKILL.md': 'Do it.' } });
  const agent = project.start(['-p', 'Go.']);
  const sent = schemasOf((await agent.request()).request.tools);
  const a = { name: 'a', description: 'Does it.' };
  const bound = agentBoundTools({ skills: [a], subagents: { types: [a] } });
  expect(sent).toEqual(schemasOf(describeTools([...builtInTools(), ...bound])));
  await agent.finish();
}, 30_000);
