import fs from 'node:fs';
import path from 'node:path';
import { codeOf, decodeText } from '@helve/system';
import { resolveFrom } from './shared-libraries.ts';

interface ToolModule {
  main: string;
  /** A package's `./ui`. */
  view?: string;
  isOneFile?: true;
}

const SCRIPT = /\.[cm]?[jt]sx?$/;
const NOT_A_TOOL = /^[._]|\.(test|spec|d)\.\w+$/;

/** The scripts and packages in a folder of tools, which need not exist. A name that starts with `_` is a helper. */
export function toolsIn(folder: string): string[] {
  try {
    return fs
      .readdirSync(folder)
      .filter((name) => !NOT_A_TOOL.test(name))
      .map((name) => path.join(folder, name))
      .filter((entry) => SCRIPT.test(entry) || fs.existsSync(path.join(entry, 'package.json')))
      .sort();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

/** Finds the files of a script, a package's folder or an installed package. */
export function locate(pathOrPackage: string, cwd: string): ToolModule {
  const place = path.resolve(cwd, pathOrPackage);
  const stats = fs.statSync(place, { throwIfNoEntry: false });
  if (stats?.isFile()) return { main: fs.realpathSync(place), isOneFile: true };
  const found = (stats && inFolder(fs.realpathSync(place))) ?? exportedAs(pathOrPackage, cwd);
  if (found) return found;
  throw new Error(
    stats
      ? 'It has no src/main.ts, and its package.json names no entry that exists. Build it first.'
      : 'There is no such file, and no such package is installed in the project.',
  );
}

/** Sources come before a build, which may be stale. */
function inFolder(folder: string): ToolModule | undefined {
  const main = resolveFrom(folder, './src/main.ts');
  if (main) return { main, view: resolveFrom(folder, './src/UI.tsx') };
  const manifest = path.join(folder, 'package.json');
  const { name, exports } = JSON.parse(fs.existsSync(manifest) ? decodeText(fs.readFileSync(manifest)) : '{}');
  return exportedAs(name && exports ? name : folder, folder);
}

function exportedAs(name: string, folder: string): ToolModule | undefined {
  const main = resolveFrom(folder, name);
  return main ? { main, view: resolveFrom(folder, `${name}/ui`) } : undefined;
}
