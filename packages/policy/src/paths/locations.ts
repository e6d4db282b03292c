import { relative } from 'node:path';
import { isWithin } from '@helve/core/guard';

/** The operating system rejects longer paths. */
export const MAX_PATH_LENGTH = 4096;

export interface BaseFolders {
  workspace: string;
  home: string;
  tempDir: string;
}

/** Keeps a leading `~` from being expanded. The shell has already expanded it, so one that remains is a file name. */
export const literalPath = (word: string): string => word.replace(/^~/, './~');

/** The shortest familiar way to write a path in a message. */
export function displayPath(path: string, { workspace, home }: BaseFolders): string {
  if (isWithin(path, workspace)) return relative(workspace, path) || '.';
  return isWithin(path, home) ? `~/${relative(home, path)}` : path;
}

/**
 * Whether the path is installed software or kernel information. `/etc` and the usual locations of projects are
 * excluded.
 */
export const isSystemPath = (path: string): boolean =>
  /^\/(usr|s?bin|lib\w*|opt\/homebrew|proc|sys|nix|System|Library\/Developer|Applications)(\/|$)/.test(path) &&
  !/^\/(usr\/(src|home|local\/(src|etc|var))|opt\/homebrew\/(etc|var)|System\/Volumes)(\/|$)/.test(path);

/**
 * The folders where package managers unpack published code. One rule is suggested for the whole folder, so that the
 * user is not asked about each file.
 */
export const PACKAGE_SOURCES =
  /^.*?\/(\.cargo\/registry|\.rustup\/toolchains|go\/pkg\/mod|\.m2\/repository|(site|dist)-packages|node_modules)(?=\/|$)/;

/** Reading or writing one of these touches no file. */
export const isHarmlessDevice = (path: string): boolean =>
  /^\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+)$/.test(path);
