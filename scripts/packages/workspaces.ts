import fs from 'node:fs';
import path from 'node:path';

export const ROOT: string = path.resolve(import.meta.dir, '../..');

export interface WorkspacePackage {
  name: string;
  version: string;
  folder: string;
  dependencies: Record<string, string>;
  /** Libraries that are compiled into the published files, so that nobody installs them. */
  devDependencies?: Record<string, string>;
  peerDependencies: Record<string, string>;
  exports: Record<string, unknown>;
}

/** Every package but the CLI, which has no main entry. */
export const isLibrary = ({ exports }: WorkspacePackage): boolean => '.' in exports;

/** Each workspace's folder, relative to the repository root. */
export const workspaceFolders = (): string[] =>
  [...new Bun.Glob('{apps,packages}/*/package.json').scanSync(ROOT)].map((file) => path.dirname(file)).sort();

/** The public packages, each after those it depends on. */
export function publicWorkspaces(): WorkspacePackage[] {
  const all = new Map<string, WorkspacePackage>();
  for (const folder of workspaceFolders().map((each) => path.join(ROOT, each))) {
    const manifest = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    if (!manifest.private)
      all.set(manifest.name, { dependencies: {}, peerDependencies: {}, exports: {}, ...manifest, folder });
  }
  const ordered = new Set<WorkspacePackage>();
  const visit = (name: string): void => {
    const workspace = all.get(name);
    if (!workspace || ordered.has(workspace)) return;
    Object.keys(workspace.dependencies).forEach(visit);
    ordered.add(workspace);
  };
  for (const name of all.keys()) visit(name);
  return [...ordered];
}

/**
 * The packages with these names or folder names, those that their READMEs import, and all that these depend on, in
 * order. With no name, all of them.
 */
export function selectWorkspaces(names: readonly string[]): WorkspacePackage[] {
  const all = publicWorkspaces();
  if (names.length === 0) return all;
  const wanted = new Set(
    names.flatMap((name) => {
      const found = all.find((each) => each.name === name || path.basename(each.folder) === path.basename(name));
      if (!found) throw new Error(`There is no package ${name}. They are: ${all.map((each) => each.name).join(', ')}.`);
      return [found.name, ...importsOfReadme(found)];
    }),
  );
  for (const { name, dependencies } of all.toReversed()) {
    if (wanted.has(name)) for (const dependency of Object.keys(dependencies)) wanted.add(dependency);
  }
  return all.filter(({ name }) => wanted.has(name));
}

function importsOfReadme({ folder }: WorkspacePackage): string[] {
  const readme = fs.readFileSync(path.join(folder, 'README.md'), 'utf8');
  return readme.match(/(?<= from ')@helve\/[\w-]+/g) ?? [];
}
