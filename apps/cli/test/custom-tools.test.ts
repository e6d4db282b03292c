import { expect, setDefaultTimeout, test } from 'bun:test';
import { createWorkspace } from '@helve/testkit';
import { scaffold } from '../src/commands/new-tool/scaffold.ts';
import { createProject } from './support/cli.ts';

setDefaultTimeout(60_000);

const source = (name, { before = '', result = "'ran'" } = {}) => `import { buildTool } from '@helve/core';
import { z } from 'zod';
${before}
export const tool = buildTool({
  name: '${name}', description: 'd', inputSchema: z.object({}), isReadOnly: true, execute: () => ${result},
});`;

const namesIn = ({ stdout }) => JSON.parse(stdout).map(({ name }) => name);
/** With the sandbox off, standard error is empty on a machine that has none too. */
const CALL = ['--sandbox', 'off', 'tool'];
const LIST = ['tool', '--output-format', 'json'];

test("the user's tools always load, and a project's only once it is trusted", async () => {
  await using project = await createProject({
    files: { '.helve/tools/a.ts': source('Theirs'), '../home/.config/helve/tools/b.mjs': source('Mine') },
  });
  expect(namesIn(await project.run(LIST)).slice(-1)).toEqual(['Mine']);
  expect(namesIn(await project.run([...LIST, '--trust'])).slice(-2)).toEqual(['Mine', 'Theirs']);
});

test('a broken or clashing tool is reported by file, and costs only itself', async () => {
  const tools = {
    'syntax.ts': '\nexport const = 1;',
    'throws.ts': 'throw new Error("no token");',
    'imports.ts': 'import "not-installed";',
    'exits.ts': 'process.exit(3);',
    'stray.ts': source('Stray', { before: 'Promise.reject(new Error("offline"));' }),
    'empty.ts': 'export const one = 1;',
    'name.ts': source('bad name'),
    'clash.ts': source('Read'),
    'good.ts': source('Good', { before: 'import "./_helper.ts";' }),
    '_helper.ts': 'console.log("loading");',
    'good.test.ts': 'throw new Error("a test was run");',
  };
  const files = Object.fromEntries(Object.entries(tools).map(([name, text]) => [`.helve/tools/${name}`, text]));
  await using project = await createProject({ files });
  const listing = await project.run([...LIST, '--trust', '--tool', 'absent']);
  expect(listing.code).toBe(0);
  expect(namesIn(listing)).toContain('Good');
  for (const problem of [
    /syntax\.ts: .*syntax\.ts:2/,
    /throws\.ts: no token/,
    /imports\.ts: .*not-installed/,
    /exits\.ts: It called process\.exit\(3\)/,
    /unhandled: offline \(at .*stray\.ts/,
    /empty\.ts: It exports no tool/,
    /name\.ts: "bad name" is not a valid tool name/,
    /clash\.ts: There is already a tool called Read/,
    /absent: There is no such file/,
  ]) {
    expect(listing.stderr).toMatch(problem);
  }
  expect(listing.stderr).not.toMatch(/a test was run|_helper/);
});

test("an error that a tool leaves unhandled in a call costs only that tool's call", async () => {
  const never = (mishap) => ({ result: `new Promise(() => setTimeout(${mishap}))` });
  await using project = await createProject({
    files: {
      '.helve/tools/throws.ts': source('Throws', never('() => { throw new Error("boom"); }')),
      '.helve/tools/rejects.ts': source('Rejects', never('() => Promise.reject("bare")')),
      '.helve/tools/exits.ts': source('Exits', never('() => process.exit(3)')),
      '.helve/tools/other.ts': source('Other', { before: 'globalThis.trip = () => { throw new Error("trip"); };' }),
      '.helve/tools/slow.ts': source('Slow', { result: '(setTimeout(trip), Bun.sleep(100).then(() => "ran"))' }),
      '.helve/tools/loud.ts': source('Loud', { result: '(console.log("a"), process.stdout.write("b"), "ran")' }),
    },
  });
  const agent = project.start(['-p', 'Go.', '--trust', '--output-format', 'json']);
  expect(await agent.call('Throws', {})).toMatchObject({ isError: true, text: expect.stringContaining('boom') });
  expect((await agent.call('Rejects', {})).text).toContain('bare');
  expect((await agent.call('Exits', {})).text).toContain('process.exit(3)');
  expect((await agent.call('Slow', {})).text).toBe('ran');
  expect((await agent.call('Loud', {})).text).toBe('ran');
  const { code, stdout, stderr } = await agent.finish();
  expect([code, JSON.parse(stdout).subtype]).toEqual([0, 'success']);
  expect(stderr).toMatch(/boom \(at .*throws\.ts:\d/);
});

test("a one-file tool gets our zod, and the project's packages keep their own", async () => {
  await using project = await createProject({
    files: {
      'node_modules/zod/index.js': 'exports.age = "old";',
      'node_modules/legacy/index.js': 'exports.age = require("zod").age;',
      'tool.ts': source('Age', { before: 'import { age } from "legacy";', result: 'age' }),
    },
  });
  expect(await project.run([...CALL, 'Age', '--tool', 'tool.ts'])).toMatchObject({ stdout: 'old\n', stderr: '' });
});

test("a field's description reaches the model, whichever copy of zod wrote it", async () => {
  const tool = source('Told').replace('z.object({})', 'z.object({ zone: z.string().describe("Where") })');
  await using project = await createProject({ files: { 'tool.ts': tool } });
  const { stdout } = await project.run([...LIST, '--tool', 'tool.ts']);
  expect(JSON.parse(stdout).at(-1).input_schema.properties.zone.description).toBe('Where');
});

test('a package loads by its name or its folder', async () => {
  await using project = await createProject({
    files: {
      'node_modules/@a/b/package.json': JSON.stringify({ name: '@a/b', exports: { '.': './lib/x.mjs' } }),
      'with-bom/package.json': `\uFEFF${JSON.stringify({ name: 'c', exports: { '.': './x.mjs' } })}`,
      'with-bom/x.mjs': source('Packed'),
      'node_modules/@a/b/lib/x.mjs': source('Packed'),
    },
  });
  for (const place of ['@a/b', 'node_modules/@a/b', 'with-bom']) {
    expect(await project.run([...CALL, 'Packed', '--tool', place])).toMatchObject({ stdout: 'ran\n', stderr: '' });
  }
});

test('a tool can use JSX and Ink with nothing installed', async () => {
  const before = 'import { Text } from "ink"; import { draw } from "@helve/ui";';
  const tool = source('Drawn', { before, result: 'draw(<><Text>a</Text><Text>b</Text></>, 20).join()' });
  await using project = await createProject({ files: { 'tool.tsx': tool } });
  expect(await project.run([...CALL, 'Drawn', '--tool', 'tool.tsx'])).toMatchObject({ stdout: 'a,b\n', stderr: '' });
});

// Installing it and running its own tests needs a registry, so scripts/check-packages.ts does that.
test('a generated package runs under its own name, before anything is installed', async () => {
  using generated = createWorkspace({ files: await scaffold({ tool: 'WordCount', slug: 'word-count' }) });
  await using project = await createProject({ files: { 'a.txt': 'one two' } });
  const { stdout } = await project.run(['tool', 'WordCount', '{"file_path":"a.txt"}', '--tool', generated.dir]);
  expect(stdout).toBe('Words in a.txt: 2\n');
  expect(generated.sh('grep -ril sample src test README.md package.json || true')).toBe('');
});

test('new-tool refuses a bad name, and a folder that exists', async () => {
  await using project = await createProject({ files: { 'taken/a.txt': 'a' } });
  expect(await project.run(['new-tool', '../up'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('letter'),
  });
  expect(await project.run(['new-tool', 'taken'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('exists'),
  });
  expect(project.workspace.sh('find . ../up -type f 2>/dev/null || true')).toBe('./taken/a.txt');
});

test('new-tool says in one line that it could not install', async () => {
  await using project = await createProject();
  const env = { BUN_CONFIG_REGISTRY: project.server.url };
  const { code, stdout, stderr } = await project.run(['new-tool', 'sample'], { env });
  expect([code, stdout]).toEqual([0, expect.stringContaining('bun install')]);
  expect(stderr).toMatch(/^helve: The dependencies could not be installed \(.*404.*\n$/);
});
