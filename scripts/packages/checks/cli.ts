// Checks the `helve` command, for each way of installing it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { createWorkspace, startModelServer, toolUse } from '@helve/testkit';
import { run } from '../run.ts';
import { ROOT } from '../workspaces.ts';
import type { CleanEnvironment } from './clean-environment.ts';
import { codeBlocksOf } from './code-blocks.ts';
import { checkTypes } from './libraries.ts';

const CUSTOM_TOOL = `import { buildTool } from '@helve/core';
import { z } from 'zod';
export default buildTool({ name: 'Own', description: 'Own', inputSchema: z.object({}), isReadOnly: true, execute: () => 'mine' });`;

/** The calls of a small bug fix, each with text that its result must contain. */
const REPAIR_STEPS: [tool: string, input: object, shows: string][] = [
  ['Glob', { pattern: '**/*.sh' }, 'sum.sh'],
  ['Grep', { pattern: '2 - 3' }, 'sum.sh'],
  ['Read', { file_path: 'sum.sh' }, '2 - 3'],
  ['Edit', { file_path: 'sum.sh', old_string: '2 - 3', new_string: '2 + 3' }, 'sum.sh'],
  ['Bash', { command: 'sh sum.sh' }, 'sum=5'],
  ['GitCommit', { message: 'Add instead of subtracting', files: ['sum.sh'] }, 'Add instead'],
  ['Own', {}, 'mine'],
];

export async function checkRepair(helve: string): Promise<void> {
  using workspace = createWorkspace({ git: true, files: { 'sum.sh': 'echo sum=$((2 - 3))\n' } });
  workspace.write(path.join(workspace.home, '.config/helve/tools/own.ts'), CUSTOM_TOOL);
  // Put a failing `rg` on the PATH, so that a system ripgrep cannot hide a missing bundled one.
  const decoy = path.join(workspace.home, 'bin/rg');
  workspace.write(decoy, '#!/bin/sh\nexit 2\n', 0o755);
  const results: { text: string; isError: boolean }[] = [];
  using server = await startModelServer({
    respond(exchange) {
      results.push(...exchange.results);
      const step = REPAIR_STEPS[results.length];
      exchange.reply(step ? [toolUse(step[0], step[1])] : 'Fixed.');
    },
  });
  const PATH = [path.dirname(decoy), path.dirname(process.execPath), workspace.env.PATH].join(path.delimiter);
  const env = { ...workspace.env, PATH, ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_BASE_URL: server.url };
  const answer = await run([helve, '-p', 'Fix the sum.', '--allowedTools', 'Edit,Bash,GitCommit'], workspace.dir, env);
  for (const [index, [tool, , shows]] of REPAIR_STEPS.entries()) {
    const { isError, text } = results[index] ?? { isError: true, text: 'no result' };
    assert.ok(!isError && text.includes(shows), `${tool} gave: ${text}`);
  }
  assert.equal(answer.trim(), 'Fixed.');
  assert.match(workspace.git('show', 'HEAD:sum.sh'), /2 \+ 3/);
}

/** Type-checks the example of docs/embedding.md in `project`, and runs it against a scripted model. */
export async function checkEmbedding(clean: CleanEnvironment, project: string): Promise<void> {
  const [example] = await codeBlocksOf(path.join(ROOT, 'docs/embedding.md'));
  await checkTypes(clean, project, { 'embedding.ts': example?.code ?? '' });
  using server = await startModelServer({ respond: (exchange) => exchange.reply('They pass.') });
  const env = { ...clean.env, ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_BASE_URL: server.url };
  assert.equal(await run(['bun', '../embedding.ts'], clean.folder(project, 'workspace'), env), 'They pass.');
}

/** Installs from a git snapshot of the working tree, including uncommitted files. Returns the command's path. */
export async function installFromGit(clean: CleanEnvironment): Promise<string> {
  const repository = clean.folder('repository');
  const files = await run(['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'], ROOT);
  for (const file of files.split('\0').filter((each) => each && fs.existsSync(path.join(ROOT, each)))) {
    fs.cpSync(path.join(ROOT, file), path.join(repository, file));
  }
  await clean.run(['sh', '-c', 'git init -q && git add -A && git commit -qm Snapshot'], repository);
  await clean.run(['bun', 'add', '-g', `git+file://${repository}`], clean.folder('home'));
  return path.join(clean.folder('bun', 'bin'), 'helve');
}

export async function buildBinary(clean: CleanEnvironment): Promise<string> {
  const [built, copy] = [path.join(clean.folder('built'), 'helve'), path.join(clean.folder('copied'), 'helve')];
  await run([process.execPath, 'scripts/build.ts', built], ROOT);
  fs.cpSync(built, copy);
  return copy;
}
