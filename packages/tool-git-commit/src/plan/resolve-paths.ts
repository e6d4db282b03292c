import path from 'node:path';
import { quoteIfUnprintable, ToolError } from '@helve/core';
import { type RawPath, toRaw } from '../git/paths.ts';
import type { Repository } from '../git/repository.ts';

/** Makes the input's paths relative to the repository root. A symbolic link means the link itself, not its target. */
export async function resolveInputPaths(files: readonly string[], repository: Repository): Promise<Set<RawPath>> {
  const { git, root, prefix } = repository;
  const outsidePaths = new Map<string, Promise<string | undefined>>();

  async function locate(absolute: string): Promise<string | undefined> {
    const relative = path.relative(root, absolute);
    if (relative !== '..' && !relative.startsWith('../')) return relative;
    if (!outsidePaths.has(absolute)) outsidePaths.set(absolute, locateThroughLink(absolute));
    return outsidePaths.get(absolute);
  }

  /** A path that appears to be outside may lead inside through a link, as `/tmp` leads to `/private/tmp` on macOS. */
  async function locateThroughLink(absolute: string): Promise<string | undefined> {
    if (absolute === '/') return undefined;
    const parent = await locate(path.dirname(absolute));
    if (parent !== undefined) return path.join(parent, path.basename(absolute));
    const { stdout } = await git.attempt(['-C', absolute, 'rev-parse', '--show-toplevel', '--show-prefix']);
    const [top, inside = ''] = stdout.toString().split('\n');
    return top === root ? inside.replace(/\/$/, '') : undefined;
  }

  const names = new Set<RawPath>();
  for (const file of files) {
    const name = file.includes('\0') ? undefined : await locate(path.resolve(root, prefix, file));
    if (name === undefined) throw new ToolError(`${quoteIfUnprintable(file)} is outside the repository at ${root}.`);
    names.add(toRaw(name));
  }
  return names;
}
