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
import type { CleanEnvironment } from './clean-environment.ts';
import { codeBlocksOf } from './code-blocks.ts';

const RUNTIMES = ['bun', 'node'];
const OLDEST_NODE = '20.19.0';
const VIEW_PROGRAM = `import { editView } from '@helve/tool-file-edit/ui';
import { renderToString } from 'ink';
import { createElement } from 'react';
import { stripVTControlCharacters } from 'node:util';
const data = { diff: '--- a/a.js\\n+++ b/a.js\\n@@ -1 +1 @@\\n-let a = 1\\n+let a = 2\\n' };
console.log(stripVTControlCharacters(renderToString(createElement(editView.Result, { data }))));`;
const RANGES: Record<string, string> = { ...manifest.dependencies, ...manifest.devDependencies };

/** Makes a project that depends on these packages, with Helve's own coming from their tarballs. */
export async function installProject(
  clean: CleanEnvironment,
  name: string,
  packages: string[],
  tarballs: Pick<Tarball, 'name' | 'file'>[],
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

/** `project` has the runtime and every tool. */
export function checkFootprint(project: string): void {
  for (const file of new Bun.Glob('**/node_modules/{*,@*/*}/package.json').scanSync(project)) {
    const { name, engines } = JSON.parse(fs.readFileSync(path.join(project, file), 'utf8'));
    assert.ok(!['highlight.js', 'chalk', 'wrap-ansi'].includes(name), `${name} is installed, but only views use it`);
    assert.ok(Bun.semver.satisfies(OLDEST_NODE, engines?.node ?? '*'), `${name} needs Node ${engines?.node}`);
  }
}

/** `project` has only Edit, Ink and React. */
export async function checkView(clean: CleanEnvironment, project: string): Promise<void> {
  await Bun.write(path.join(project, 'view.mjs'), VIEW_PROGRAM);
  for (const runtime of RUNTIMES) assert.match(await clean.run([runtime, 'view.mjs'], project), /1 \+ let a = 2/);
}

/** Returns what the example printed under each runtime. */
export async function checkReadme(clean: CleanEnvironment, project: string, name: string): Promise<string[]> {
  const readme = path.join(project, 'node_modules', name, 'README.md');
  const text = await Bun.file(readme).text();
  assert.doesNotMatch(
    text,
    /\]\(\.\.?\//,
    `The README of ${name} has a relative link, which leads nowhere once published.`,
  );
  assert.match(text, /ES module/, `The README of ${name} does not say that its example is an ES module.`);
  const example = (await codeBlocksOf(readme)).find(({ language }) => language === 'ts' || language === 'js');
  assert.ok(example, `The README of ${name} has no example.`);
  const script = path.join(project, `${path.basename(name)}.mjs`);
  await Bun.write(script, example.code);
  const runIn = async (runtime: string): Promise<string> => {
    const folder = clean.folder(project, 'examples', name, runtime);
    await clean.run(['git', 'init', '-q'], folder);
    return clean.run([runtime, script], folder);
  };
  return Promise.all(RUNTIMES.map(runIn));
}

/** Type-checks the examples of docs/library.md, every entry's declarations, and the types that `run` infers. */
export async function checkLibraryTypes(clean: CleanEnvironment, project: string, libraries: Tarball[]): Promise<void> {
  const examples = (await codeBlocksOf(path.join(ROOT, 'docs/library.md'))).filter(({ language }) => language === 'ts');
  const entries = libraries.flatMap(({ name, exports }) => Object.keys(exports).map((entry) => name + entry.slice(1)));
  await checkTypes(clean, project, {
    'examples.ts': examples.map(({ code }) => code).join('\n'),
    'entries.ts': entries.map((entry, index) => `export * as e${index} from '${entry}';`).join('\n'),
    'typed-consumer.ts': await Bun.file(path.join(import.meta.dir, 'typed-consumer.ts')).text(),
  });
}

/** Writes `sources` into `project`, and type-checks them with the settings of an ordinary Node program. */
export async function checkTypes(
  clean: CleanEnvironment,
  project: string,
  sources: Record<string, string>,
): Promise<void> {
  const compilerOptions = { strict: true, noEmit: true, module: 'NodeNext', target: 'ESNext', types: ['node'] };
  const files = { ...sources, 'tsconfig.json': JSON.stringify({ compilerOptions, files: Object.keys(sources) }) };
  for (const [file, text] of Object.entries(files)) await Bun.write(path.join(project, file), text);
  // Checking our declarations also checks third-party ones, whose errors are filtered out.
  const report = await clean.run(['sh', '-c', 'node_modules/.bin/tsc; [ $? -le 2 ]'], project);
  const errors = report.split('\n').filter((line) => /^\S/.test(line) && !/^node_modules\/(?!@helve)/.test(line));
  assert.deepEqual(errors, []);
}
