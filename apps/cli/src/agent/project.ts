import fs from 'node:fs';
import path from 'node:path';

/** The folders from the top of the workspace's repository down to the workspace. Outside git, just the workspace. */
export function projectFolders(workspace: string): string[] {
  const folders: string[] = [];
  for (let folder = workspace; ; folder = path.dirname(folder)) {
    folders.unshift(folder);
    if (fs.existsSync(path.join(folder, '.git'))) return folders;
    if (folder === path.dirname(folder)) return [workspace];
  }
}

/** Whether `file`, with its links followed, lies in `folder`. A repository can hold a link to anywhere. */
export const staysWithin = (folder: string, file: string): boolean =>
  fs.realpathSync(file).startsWith(path.join(folder, '/'));
