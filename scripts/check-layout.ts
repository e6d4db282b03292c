// Checks the rules of docs/architecture.md: which way imports run, and the seven files of a tool.
import fs from 'node:fs';
import path from 'node:path';
import { cliProblems } from './layout/cli.ts';
import { cycleProblems } from './layout/cycles.ts';
import { importProblems } from './layout/imports.ts';
import { manifestOf, sourcesOf } from './layout/sources.ts';
import { ROOT, workspaceFolders } from './packages/workspaces.ts';

const SEVEN_FILES = ['main.ts', 'UI.tsx', 'prompt.ts', 'types.ts', 'validation.ts', 'utils.ts', 'constants.ts'];

function* packageProblems(folder: string): Generator<string> {
  const needed = [
    'test',
    ...(folder.startsWith('packages/') ? ['README.md'] : []),
    ...(folder.includes('/tool-') ? SEVEN_FILES.map((file) => `src/${file}`) : []),
  ];
  for (const file of needed) {
    if (!fs.statSync(path.join(ROOT, folder, file), { throwIfNoEntry: false })?.size)
      yield `${folder}/${file} is missing or empty`;
  }
  // An install from a git URL sees only the root's dependencies.
  const root = manifestOf('.').dependencies ?? {};
  const { dependencies, devDependencies } = manifestOf(folder);
  for (const [name, range] of Object.entries({ ...dependencies, ...devDependencies })) {
    if (!name.startsWith('@helve/') && root[name] !== range)
      yield `the root package.json must list ${name} ${range}, as ${folder} does`;
  }
}

function* sourceProblems(folder: string): Generator<string> {
  const sources = sourcesOf(folder);
  yield* cycleProblems(sources);
  for (const source of sources) {
    yield* importProblems(source);
    if (folder === 'apps/cli') yield* cliProblems(source);
  }
}

const problems = workspaceFolders().flatMap((folder) => [...packageProblems(folder), ...sourceProblems(folder)]);
if (fs.readFileSync(path.join(ROOT, 'bun.lock'), 'utf8').includes('://')) problems.push('bun.lock holds a URL');
console.log(problems.join('\n') || 'The layout and the imports follow the rules.');
process.exit(problems.length ? 1 : 0);
