import type { Environment } from './environment.ts';

const LOADS_CODE = /^(LD_|DYLD_|GCONV_PATH$)/;

/**
 * Parts an environment in two. The programs that lead into the sandbox run outside it, so they must not get
 * `loader`, which could make them load a library from a folder that commands can write.
 */
export function splitLoaderVariables(env: Environment): { plain: Record<string, string>; loader: string[] } {
  const plain: Record<string, string> = {};
  const loader: string[] = [];
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined) continue;
    if (LOADS_CODE.test(name)) loader.push(`${name}=${value}`);
    else plain[name] = value;
  }
  return { plain, loader };
}
