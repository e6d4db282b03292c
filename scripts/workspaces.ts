import fs from 'node:fs';
import path from 'node:path';

export const ROOT: string = path.resolve(import.meta.dir, '..');

/** Each workspace's folder, from the root. */
export function workspaceFolders(): string[] {
  return ['packages', 'apps']
    .flatMap((group) =>
      fs
        .readdirSync(path.join(ROOT, group))
        .sort()
        .map((name) => `${group}/${name}`),
    )
    .filter((folder) => fs.existsSync(path.join(ROOT, folder, 'package.json')));
}
