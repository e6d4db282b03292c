import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from '../packages/workspaces.ts';

export interface SourceFile {
  /** The workspace's folder. Both paths are relative to the repository. */
  folder: string;
  file: string;
  text: string;
  /** Includes type imports, which a transpiler would drop. */
  imports: string[];
}

export interface Manifest {
  dependencies?: Record<string, string>;
  /** In a workspace, these are compiled into the published files. */
  devDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
}

const IMPORT = /^(?:import|export|\})[^'`\n]*?from '([^']+)'|^import '([^']+)'|\bimport\('([^']+)'/gm;

export function sourcesOf(folder: string): SourceFile[] {
  return [...new Bun.Glob(`${folder}/src/**/*.{ts,tsx}`).scanSync(ROOT)].map((file) => {
    const text = fs.readFileSync(path.join(ROOT, file), 'utf8');
    return { folder, file, text, imports: [...text.matchAll(IMPORT)].map(([, ...found]) => found.join('')) };
  });
}

export const manifestOf = (folder: string): Manifest =>
  JSON.parse(fs.readFileSync(path.join(ROOT, folder, 'package.json'), 'utf8'));

/** The files that a file imports by a relative path. */
export const localImportsOf = ({ file, imports }: SourceFile): string[] =>
  imports.filter((specifier) => specifier.startsWith('.')).map((specifier) => path.join(path.dirname(file), specifier));
