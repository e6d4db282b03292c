import fs from 'node:fs';
import path from 'node:path';
import type { WorkspacePackage } from './workspaces.ts';

/**
 * Writes a package's scripts with the used parts of its `devDependencies` inside them, and those libraries' licences.
 * What the package imports dynamically stays in files of its own.
 */
export async function bundle({ folder, exports, dependencies, peerDependencies }: WorkspacePackage): Promise<void> {
  const outdir = path.join(folder, 'dist');
  const entries = Object.values(exports as Record<string, { default: string }>);
  const { metafile } = await Bun.build({
    entrypoints: entries.map((entry) =>
      Bun.resolveSync(entry.default.replace('dist', 'src').replace(/\.js$/, ''), folder),
    ),
    outdir,
    target: 'node',
    splitting: true,
    jsx: { development: false },
    external: Object.keys({ ...dependencies, ...peerDependencies }),
    metafile: true,
  });
  const inputs = Object.keys(metafile?.inputs ?? {});
  const libraries = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  await Bun.write(path.join(outdir, 'THIRD-PARTY-LICENSES'), [...libraries].sort().map(licenceOf).join('\n\n'));
}

function licenceOf(library: string): string {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(library, 'package.json'), 'utf8'));
  const files = fs.readdirSync(library).filter((file) => /^licen[cs]e/i.test(file));
  const texts = files.map((file) => fs.readFileSync(path.join(library, file), 'utf8'));
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}
