import fs from 'node:fs';
import path from 'node:path';
import { findRepositoryTop } from '@helve/system';

/** The folders from the top of the workspace's repository down to the workspace. Outside git, just the workspace. */
export function projectFolders(workspace: string): string[] {
  const top = findRepositoryTop(workspace) ?? workspace;
  return workspace === top ? [top] : [...projectFolders(path.dirname(workspace)), workspace];
}

/** Whether `file`, with its links followed, lies in `folder`. A repository can hold a link to anywhere. */
export const staysWithin = (folder: string, file: string): boolean =>
  fs.realpathSync(file).startsWith(path.join(folder, '/'));
