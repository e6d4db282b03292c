import path from 'node:path';
import { findRepositoryTop } from '@helve/system';

/** The folders from the top of the workspace's repository down to the workspace. Outside git, just the workspace. */
export function projectFolders(workspace: string): string[] {
  const top = findRepositoryTop(workspace) ?? workspace;
  return workspace === top ? [top] : [...projectFolders(path.dirname(workspace)), workspace];
}
