import path from 'node:path';

/** A file name for one workspace. It is readable, and differs between folders that have the same name. */
export function workspaceKey(workspace: string): string {
  const name = path
    .basename(workspace)
    .replace(/[^\w.-]+/g, '_')
    .slice(0, 40);
  return `${name}-${Bun.SHA256.hash(workspace, 'hex').slice(0, 16)}`;
}
