import { relative } from 'node:path';

/** The system refuses a longer one. */
export const LONGEST_PATH = 4096;

export interface Places {
  workspace: string;
  home: string;
  tempDir: string;
}

/** Whether `path` is `folder` or lies under it. Both are absolute and normalised. */
export const isWithin = (path: string, folder: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');

export const expandHome = (path: string, home: string): string => path.replace(/^~(?=\/|$)/, () => home);

/** The shortest familiar way to write a path in a message. */
export function showPath(path: string, { workspace, home }: Places): string {
  if (isWithin(path, workspace)) return relative(workspace, path) || '.';
  return isWithin(path, home) ? `~/${relative(home, path)}` : path;
}

/** Installed software and the machine's own settings, which hold nothing of the user's. */
export const isSystemPath = (path: string): boolean =>
  /^\/(usr|s?bin|lib\w*|opt|(private\/)?etc|proc|sys|nix|System|Library|Applications)(\/|$)/.test(path);

/** Reading or writing one of these touches no file. */
export const isHarmlessDevice = (path: string): boolean =>
  /^\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+)$/.test(path);
