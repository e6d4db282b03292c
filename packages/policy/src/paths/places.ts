import { relative } from 'node:path';
import { isWithin } from '@helve/core';

/** The system refuses a longer one. */
export const LONGEST_PATH = 4096;

export interface Places {
  workspace: string;
  home: string;
  tempDir: string;
}

export const expandHome = (path: string, home: string): string => path.replace(/^~(?=\/|$)/, () => home);

/** The shortest familiar way to write a path in a message. */
export function showPath(path: string, { workspace, home }: Places): string {
  if (isWithin(path, workspace)) return relative(workspace, path) || '.';
  return isWithin(path, home) ? `~/${relative(home, path)}` : path;
}

/** Installed software and the kernel's tables. Settings (`/etc`) and the usual places for projects are not among them. */
export const isSystemPath = (path: string): boolean =>
  /^\/(usr|s?bin|lib\w*|opt\/homebrew|proc|sys|nix|System|Library\/Developer|Applications)(\/|$)/.test(path) &&
  !/^\/(usr\/(src|home|local\/(src|etc|var))|opt\/homebrew\/(etc|var)|System\/Volumes)(\/|$)/.test(path);

/** Where package managers unpack published code. One rule for the whole folder spares a question for each file. */
export const PACKAGE_SOURCES =
  /^.*?\/(\.cargo\/registry|\.rustup\/toolchains|go\/pkg\/mod|\.m2\/repository|(site|dist)-packages|node_modules)(?=\/|$)/;

/** Reading or writing one of these touches no file. */
export const isHarmlessDevice = (path: string): boolean =>
  /^\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+)$/.test(path);
