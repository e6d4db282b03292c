import { isAbsolute, join } from 'node:path';
import type { HostEnvironment } from '../host-environment.ts';

export interface ToolFolder {
  /** The name of the project's own version of the folder. */
  name: string;
  /** In the table, the default location, which starts with `~`, or with the name of an earlier row. */
  path: string;
  /** The variable that moves it. A folder without one is writable only through an overlay. */
  variable?: string;
  /** Many tools share it. The project's version links to the user's entries, so that tools still find their files. */
  isShared?: boolean;
  /**
   * It holds downloads, so the user's read-only folder can be more useful than an empty one. Installers keep it when
   * they cannot download. Builds keep it unless the network is open, or what builds today would first need a question.
   */
  downloadsFor?: 'installs' | 'builds';
}

/** The folders outside the project that development tools need to write. */
const KNOWN_FOLDERS: ToolFolder[] = [
  { name: 'cache', path: '~/.cache', variable: 'XDG_CACHE_HOME', isShared: true },
  { name: 'config', path: '~/.config', variable: 'XDG_CONFIG_HOME', isShared: true },
  { name: 'data', path: '~/.local/share', variable: 'XDG_DATA_HOME', isShared: true },
  { name: 'state', path: '~/.local/state', variable: 'XDG_STATE_HOME', isShared: true },
  { name: 'npm', path: '~/.npm', variable: 'npm_config_cache' },
  { name: 'bun', path: '~/.bun/install/cache', variable: 'BUN_INSTALL_CACHE_DIR', downloadsFor: 'installs' },
  { name: 'yarn', path: 'cache/yarn', variable: 'YARN_CACHE_FOLDER', downloadsFor: 'installs' },
  { name: 'yarn-berry', path: '~/.yarn/berry', variable: 'YARN_GLOBAL_FOLDER', downloadsFor: 'builds' },
  { name: 'pip', path: 'cache/pip', variable: 'PIP_CACHE_DIR', downloadsFor: 'installs' },
  { name: 'uv', path: 'cache/uv', variable: 'UV_CACHE_DIR' },
  { name: 'go-build', path: 'cache/go-build', variable: 'GOCACHE' },
  { name: 'go-modules', path: '~/go/pkg/mod', variable: 'GOMODCACHE', downloadsFor: 'builds' },
  { name: 'go-checksums', path: '~/go/pkg/sumdb' },
  { name: 'ccache', path: 'cache/ccache', variable: 'CCACHE_DIR' },
  { name: 'zig', path: 'cache/zig', variable: 'ZIG_GLOBAL_CACHE_DIR' },
  { name: 'chromium', path: 'config/chromium/Crash Reports', variable: 'BREAKPAD_DUMP_LOCATION' },
  { name: 'cargo-registry', path: '~/.cargo/registry' },
  { name: 'cargo-git', path: '~/.cargo/git' },
  { name: 'maven', path: '~/.m2/repository' },
  { name: 'gradle', path: '~/.gradle' },
  { name: 'nuget', path: '~/.nuget/packages', variable: 'NUGET_PACKAGES', downloadsFor: 'builds' },
];

/** Returns the known folders, each with the real path at which this user has it. A folder may not exist. */
export function locateToolFolders({ env, home, inspector }: HostEnvironment): ToolFolder[] {
  const paths = new Map([['~', home]]);
  return KNOWN_FOLDERS.map((folder) => {
    const [base = '', ...rest] = folder.path.split('/');
    const moved = folder.variable && (env[folder.variable] ?? env[folder.variable.toUpperCase()]);
    const path = inspector.realPath(moved && isAbsolute(moved) ? moved : join(paths.get(base) ?? home, ...rest), '/');
    paths.set(folder.name, path);
    return { ...folder, path };
  });
}
