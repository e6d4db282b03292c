import type { Environment } from './environment.ts';

const LOADER_VARIABLE = /^(LD_|DYLD_|GCONV_PATH$)/;

/**
 * Separates the variables that make a program load extra code, as `NAME=value` pairs. The programs that enter the
 * sandbox start outside it, so they must not get these: they could load a library from a folder that commands can write.
 */
export function splitLoaderVariables(env: Environment): { plain: Record<string, string>; loader: string[] } {
  const plain: Record<string, string> = {};
  const loader: string[] = [];
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined) continue;
    if (LOADER_VARIABLE.test(name)) loader.push(`${name}=${value}`);
    else plain[name] = value;
  }
  return { plain, loader };
}
