// Checks the rules of docs/architecture.md: which way imports run, and the seven files of a tool.
import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { ROOT, workspaceFolders } from './packages/workspaces.ts';

const SEVEN_FILES = ['main.ts', 'UI.tsx', 'prompt.ts', 'types.ts', 'validation.ts', 'utils.ts', 'constants.ts'];

/** The Helve packages that each may import. The command line may import any. */
const MAY_IMPORT: Record<string, string[]> = {
  core: [],
  system: ['core'],
  policy: ['core'],
  sandbox: ['core', 'system'],
  host: ['core', 'system', 'sandbox'],
  checkpoint: ['core', 'system'],
  ui: ['core'],
  runtime: ['core', 'system', 'policy', 'host', 'checkpoint'],
  mcp: ['core', 'system', 'runtime'],
  testkit: ['core', 'runtime'],
  tool: ['core', 'ui'],
};
/** `core`, `policy` and the tools reach the machine only through what they are given. */
const MACHINE = /^(node:)?(fs|child_process|net|http|https|dgram|cluster)(\/|$)/;
const VIEW_ONLY = /^(@helve\/ui|ink|react)(\/|$)|\/UI\.tsx$/;

interface Manifest {
  dependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
}

const manifestOf = (folder: string): Manifest =>
  JSON.parse(fs.readFileSync(path.join(ROOT, folder, 'package.json'), 'utf8'));

/** Type imports too, which a transpiler would drop. */
const importsOf = (source: string): string[] =>
  [...source.matchAll(/^(?:import|export|\})[^'`\n]*?from '([^']+)'|^import '([^']+)'|\bimport\('([^']+)'/gm)].map(
    ([, ...found]) => found.join(''),
  );

function importProblem(folder: string, file: string, specifier: string): string | undefined {
  const name = path.basename(folder);
  const kind = name.startsWith('tool-') ? 'tool' : name;
  if (kind === 'tool' && VIEW_ONLY.test(specifier) && !file.endsWith('.tsx')) return 'only a view may import it';
  if (specifier.startsWith('.')) {
    const target = path.join(path.dirname(file), specifier);
    return target.startsWith(`${folder}/`) ? undefined : 'it is outside the package';
  }
  if (['tool', 'policy', 'core'].includes(kind) && MACHINE.test(specifier)) return 'use the context instead';
  if (/^bun(:|$)/.test(specifier)) return kind === 'cli' ? undefined : 'packages must run on Node too';
  if (isBuiltin(specifier)) return undefined;
  const [dependency = ''] = /^(@[^/]+\/)?[^/]+/.exec(specifier) ?? [];
  const [, sibling] = /^@helve\/(.+)/.exec(dependency) ?? [];
  if (sibling && kind !== 'cli' && !MAY_IMPORT[kind]?.includes(sibling)) return 'imports run the other way';
  const { dependencies, peerDependencies } = manifestOf(folder);
  return dependency in { ...dependencies, ...peerDependencies } ? undefined : 'its package.json does not list it';
}

function* sourceProblems(folder: string): Generator<string> {
  for (const file of new Bun.Glob(`${folder}/src/**/*.{ts,tsx}`).scanSync(ROOT)) {
    const source = fs.readFileSync(path.join(ROOT, file), 'utf8');
    for (const specifier of importsOf(source)) {
      const problem = importProblem(folder, file, specifier);
      if (problem) yield `${file} imports ${specifier}: ${problem}`;
    }
    if (folder.startsWith('packages/') && /\bBun\.\w/.test(source))
      yield `${file} uses Bun: packages must run on Node too`;
  }
}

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
  for (const [name, range] of Object.entries(manifestOf(folder).dependencies ?? {})) {
    if (!name.startsWith('@helve/') && root[name] !== range)
      yield `the root package.json must list ${name} ${range}, as ${folder} does`;
  }
}

const problems = workspaceFolders().flatMap((folder) => [...packageProblems(folder), ...sourceProblems(folder)]);
if (fs.readFileSync(path.join(ROOT, 'bun.lock'), 'utf8').includes('://')) problems.push('bun.lock holds a URL');
console.log(problems.join('\n') || 'The layout and the imports follow the rules.');
process.exit(problems.length ? 1 : 0);
