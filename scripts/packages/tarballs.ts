import fs from 'node:fs';
import path from 'node:path';
import { compile } from './compile.ts';
import { run } from './run.ts';
import type { WorkspacePackage } from './workspaces.ts';

export interface Tarball extends WorkspacePackage {
  file: string;
}

/** Builds the packages and writes their tarballs into `destination`. */
export async function pack(workspaces: WorkspacePackage[], destination: string): Promise<Tarball[]> {
  await compile(workspaces);
  fs.mkdirSync(destination, { recursive: true });
  const tarballs: Tarball[] = [];
  for (const workspace of workspaces) {
    const { name, version, folder } = workspace;
    const file = path.join(destination, `${name.replace('@', '').replace('/', '-')}-${version}.tgz`);
    await run([process.execPath, 'pm', 'pack', '--ignore-scripts', '--quiet', '--filename', file], folder);
    tarballs.push({ ...workspace, file });
  }
  return tarballs;
}

/** Bun looks for a tarball's own dependencies in the registry, unless `overrides` holds these. */
export const overridesFor = (tarballs: Pick<Tarball, 'name' | 'file'>[]): Record<string, string> =>
  Object.fromEntries(tarballs.map(({ name, file }) => [name, `file:${file}`]));
