import fs from 'node:fs';
import path from 'node:path';
import { run, scratchFolder } from './run.ts';
import { ROOT, type WorkspacePackage } from './workspaces.ts';

/** Builds each library's `dist` and copies the licence. The CLI is not compiled, because Bun runs its sources. */
export async function compile(workspaces: WorkspacePackage[]): Promise<void> {
  const libraries = workspaces.filter(({ exports }) => '.' in exports);
  using scratch = scratchFolder();
  const project = path.join(scratch.path, 'tsconfig.json');
  const compilerOptions = {
    noEmit: false,
    declaration: true,
    rewriteRelativeImportExtensions: true,
    typeRoots: [path.join(ROOT, 'node_modules')],
    rootDir: ROOT,
    outDir: path.join(scratch.path, 'out'),
  };
  const include = libraries.map(({ folder }) => path.join(folder, 'src'));
  await Bun.write(project, JSON.stringify({ extends: path.join(ROOT, 'tsconfig.json'), compilerOptions, include }));
  await run([process.execPath, 'run', 'tsc', '-p', project], ROOT);

  for (const { folder } of libraries) {
    const dist = path.join(folder, 'dist');
    fs.rmSync(dist, { recursive: true, force: true });
    fs.cpSync(path.join(compilerOptions.outDir, path.relative(ROOT, folder), 'src'), dist, { recursive: true });
  }
  for (const { folder } of workspaces) fs.cpSync(path.join(ROOT, 'LICENSE'), path.join(folder, 'LICENSE'));
}
