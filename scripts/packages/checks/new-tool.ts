// Checks the package that `helve new-tool` writes, as its author and its users would see it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { run } from '../run.ts';
import { ROOT } from '../workspaces.ts';
import type { CleanEnvironment } from './clean-environment.ts';
import { codeBlocksOf } from './code-blocks.ts';

/** Generates a tool, then tests and packs it with Bun. Returns its folder. */
export async function checkNewTool(clean: CleanEnvironment, helve: string, name: string): Promise<string> {
  const parent = clean.folder('generated');
  await clean.run([helve, 'new-tool', name], parent);
  const folder = path.join(parent, name);
  await clean.run(['sh', '-ec', 'bun test; bun pm pack'], folder);
  return folder;
}

/** Installs, tests and packs a generated tool again, with npm and with nothing left of Bun's work. */
export async function checkNewToolWithNpm(clean: CleanEnvironment, folder: string): Promise<void> {
  await clean.run(['sh', '-ec', 'git init -q; git clean -qfdX; rm bun.lock; npm install; npm test; npm pack'], folder);
}

/**
 * Follows the tutorial: a block that starts with a file's name is saved, and a shell block is run. Returns the folder
 * of the package that it makes.
 */
export async function checkTutorial(clean: CleanEnvironment, helve: string): Promise<string> {
  const steps = (await codeBlocksOf(path.join(ROOT, 'docs/writing-a-tool.md'))).map(({ language, code }) => {
    const file = /^(?:\/\/|<!--) (\S+\.(?:tsx?|md))\b/.exec(code)?.[1];
    if (file) return `mkdir -p ${path.dirname(file)} && cat > ${file} <<'END'\n${code}END`;
    assert.ok(!language?.startsWith('ts'), `This block of the tutorial names no file:\n${code}`);
    return language === 'sh' ? code : '';
  });
  const PATH = [path.dirname(helve), clean.env.PATH].join(path.delimiter);
  await run(['bash', '-ec', steps.join('\n')], clean.folder('tutorial'), { ...clean.env, PATH });
  return clean.folder('tutorial', 'bundle');
}

/** The name and the tarball of a generated tool that has been packed. */
export function tarballIn(folder: string): { name: string; file: string } {
  const { name, version } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  return { name, file: path.join(folder, `${name}-${version}.tgz`) };
}
