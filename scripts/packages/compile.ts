import fs from 'node:fs';
import path from 'node:path';
import { bundle } from './bundle.ts';
import { run, scratchFolder } from './run.ts';
import { isLibrary, ROOT, type WorkspacePackage } from './workspaces.ts';

/** Builds each package's `dist` and copies the licence. The CLI gets only `types`, because Bun runs its sources. */
export async function compile(workspaces: WorkspacePackage[]): Promise<void> {
  using scratch = scratchFolder();
  const project = path.join(scratch.path, 'tsconfig.json');
  const compilerOptions = {
    noEmit: false,
    declaration: true,
    stripInternal: true,
    rewriteRelativeImportExtensions: true,
    typeRoots: [path.join(ROOT, 'node_modules')],
    rootDir: ROOT,
    outDir: path.join(scratch.path, 'out'),
  };
  const include = workspaces.map((each) => path.join(each.folder, isLibrary(each) ? 'src' : 'src/agent/main.ts'));
  await Bun.write(project, JSON.stringify({ extends: path.join(ROOT, 'tsconfig.json'), compilerOptions, include }));
  await run([process.execPath, 'run', 'tsc', '-p', project], ROOT);

  for (const workspace of workspaces) {
    const { folder, devDependencies } = workspace;
    const compiled = path.join(compilerOptions.outDir, path.relative(ROOT, folder), 'src');
    const output = path.join(folder, isLibrary(workspace) ? 'dist' : 'types');
    const keepsScripts = isLibrary(workspace) && !devDependencies;
    fs.rmSync(output, { recursive: true, force: true });
    fs.cpSync(compiled, output, { recursive: true, filter: (file) => keepsScripts || !file.endsWith('.js') });
    if (devDependencies) await bundle(workspace);
    fs.cpSync(path.join(ROOT, 'LICENSE'), path.join(folder, 'LICENSE'));
  }
}
