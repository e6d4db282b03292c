// Checks the packages as a program that installs them would see them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import manifest from '../../../package.json';
import { overridesFor, type Tarball } from '../tarballs.ts';
import { ROOT } from '../workspaces.ts';
import { type CleanEnvironment, codeBlocksOf } from './clean-environment.ts';

const RUNTIMES = ['bun', 'node'];
const RANGES: Record<string, string> = { ...manifest.dependencies, ...manifest.devDependencies };

/** Makes a project that depends on these packages, with Helve's own coming from their tarballs. */
export async function installProject(
  clean: CleanEnvironment,
  name: string,
  packages: string[],
  tarballs: Tarball[],
): Promise<string> {
  const project = clean.folder(name);
  const overrides = overridesFor(tarballs);
  const dependencies = Object.fromEntries(packages.map((each) => [each, overrides[each] ?? RANGES[each] ?? '*']));
  await Bun.write(path.join(project, 'package.json'), JSON.stringify({ type: 'module', dependencies, overrides }));
  await clean.run(['bun', 'install'], project);
  return project;
}

export async function checkManifests(tarballs: Tarball[]): Promise<void> {
  for (const { name, file } of tarballs) {
    const { messages, pkg } = await publint({
      pack: { tarball: await Bun.file(file).arrayBuffer() },
      level: 'suggestion',
    });
    assert.deepEqual(
      messages.map((message) => formatMessage(message, pkg)),
      [],
      `publint objects to ${name}`,
    );
  }
}

/** Scans the imports, because a shared node_modules would hide a dependency that a package forgot to declare. */
export function checkImports(project: string, libraries: Tarball[]): void {
  const transpiler = new Bun.Transpiler({ loader: 'js' });
  for (const { name, dependencies, peerDependencies } of libraries) {
    const dist = path.join(project, 'node_modules', name, 'dist');
    const files = fs.readdirSync(dist, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.js'));
    for (const file of files) {
      for (const { path: specifier } of transpiler.scanImports(fs.readFileSync(path.join(dist, file)))) {
        const [from = ''] = /^(@[^/]+\/)?[^/]+/.exec(specifier) ?? [];
        const isDeclared = from in dependencies || from in peerDependencies;
        assert.ok(isDeclared || from.startsWith('.') || isBuiltin(specifier), `${name} imports ${from} undeclared`);
      }
    }
  }
}

/** `project` has no optional peer installed, so an entry that loaded Ink or React would fail. */
export async function checkMainEntries(clean: CleanEnvironment, project: string, libraries: Tarball[]): Promise<void> {
  const installed = fs.readdirSync(path.join(project, 'node_modules'));
  assert.ok(!installed.includes('ink') && !installed.includes('react'), 'Ink or React is not optional');
  const names = libraries.map(({ name }) => name).filter((name) => name !== '@helve/ui');
  await Bun.write(path.join(project, 'entries.mjs'), names.map((name) => `import '${name}';`).join('\n'));
  for (const runtime of RUNTIMES) await clean.run([runtime, 'entries.mjs'], project);
}

export async function checkReadme(clean: CleanEnvironment, project: string, name: string): Promise<void> {
  const blocks = await codeBlocksOf(path.join(project, 'node_modules', name, 'README.md'));
  const example = blocks.find(({ language }) => language === 'ts');
  assert.ok(example, `The README of ${name} has no example.`);
  const script = path.join(project, `${path.basename(name)}.mjs`);
  await Bun.write(script, example.code);
  const runIn = async (runtime: string): Promise<void> => {
    const folder = clean.folder(project, 'examples', name, runtime);
    await clean.run(['git', 'init', '-q'], folder);
    await clean.run([runtime, script], folder);
  };
  await Promise.all(RUNTIMES.map(runIn));
}

/** Type-checks the examples of docs/library.md, and every entry's declarations. */
export async function checkTypes(clean: CleanEnvironment, project: string, libraries: Tarball[]): Promise<void> {
  const examples = (await codeBlocksOf(path.join(ROOT, 'docs/library.md'))).filter(({ language }) => language === 'ts');
  const entries = libraries.flatMap(({ name, exports }) => Object.keys(exports).map((entry) => name + entry.slice(1)));
  const source = [
    ...examples.map(({ code }) => code),
    ...entries.map((entry, index) => `export * as e${index} from '${entry}';`),
  ];
  await Bun.write(path.join(project, 'consumer.ts'), source.join('\n'));
  const compilerOptions = { strict: true, noEmit: true, module: 'NodeNext', target: 'ESNext', types: ['node'] };
  await Bun.write(path.join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['consumer.ts'] }));
  // Checking our declarations also checks third-party ones, whose errors are filtered out.
  const report = await clean.run(['sh', '-c', 'node_modules/.bin/tsc; [ $? -le 2 ]'], project);
  const errors = report.split('\n').filter((line) => /^\S/.test(line) && !/^node_modules\/(?!@helve)/.test(line));
  assert.deepEqual(errors, []);
}
