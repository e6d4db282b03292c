// The binary has none of these files beside it, so scripts/build.ts replaces this module with its value.
import fs from 'node:fs';
import path from 'node:path';

/** Text by relative path. */
export type Files = Record<string, string>;

export interface Manifest {
  name: string;
  version: string;
  dependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
}

interface Kit {
  /** A tool called Sample. */
  template: Files;
  /** What a tool needs of Helve, to be written and tested. Each has its package.json. */
  packages: Record<string, Files>;
}

export function readKit(): Kit {
  const packages: Kit['packages'] = {};
  const names = new Set(['@helve/testkit', '@helve/ui']);
  for (const name of names) {
    packages[name] = readPackage(name);
    const { dependencies = {} }: Manifest = JSON.parse(packages[name]['package.json'] ?? '');
    for (const dependency of Object.keys(dependencies)) if (dependency.startsWith('@helve/')) names.add(dependency);
  }
  return { template: readFiles(path.join(import.meta.dir, '../../../templates/tool'), '**'), packages };
}

/** In a checkout a package is sources, which Bun runs as they are; once installed it is built. */
function readPackage(name: string): Files {
  const folder = path.dirname(Bun.resolveSync(name, import.meta.dir));
  const files = readFiles(path.dirname(folder), `${path.basename(folder)}/**`);
  const manifest = fs.readFileSync(path.join(folder, '../package.json'), 'utf8');
  return { ...files, 'package.json': folder.endsWith('src') ? manifestForSources(manifest) : manifest };
}

/** Points the entries at the sources, which need the `devDependencies` that a build would contain. */
function manifestForSources(text: string): string {
  const { devDependencies, ...manifest } = JSON.parse(text.replace(/\.\/dist\/(.+?)\.(d\.ts|js)"/g, './src/$1.ts"'));
  const dependencies = { ...manifest.dependencies, ...devDependencies };
  return JSON.stringify({ ...manifest, dependencies }, null, 2).replaceAll('workspace:*', manifest.version);
}

function readFiles(root: string, pattern: string): Files {
  const names = [...new Bun.Glob(pattern).scanSync(root)].sort();
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(root, name), 'utf8')]));
}
