import path from 'node:path';
import { run } from '../packages/run.ts';
import { ROOT } from '../packages/workspaces.ts';

export const TARGETS = ['linux-x64', 'linux-arm64', 'darwin-x64', 'darwin-arm64'] as const;
export type Target = (typeof TARGETS)[number];
export const HOST = `${process.platform}-${process.arch}`;

/** The paths of the native code that goes into a binary. */
interface NativeFiles {
  /** Absent for this machine's platform, where the running Bun is used. */
  bun?: string;
  ripgrep: string;
  xattr: string;
}

/** The checkout has this machine's files. Those of another platform are installed from npm, in the same versions. */
export async function nativeFilesFor(target: Target): Promise<NativeFiles> {
  const ripgrep = `@vscode/ripgrep-${target}`;
  const xattr = `@napi-rs/xattr-${target}${target.startsWith('linux') ? '-gnu' : ''}`;
  const bun = `@oven/bun-${target.replace('arm64', 'aarch64')}`;
  const folder =
    target === HOST
      ? ROOT
      : await install(target, {
          [bun]: Bun.version,
          [ripgrep]: await installedVersionOf('@vscode/ripgrep'),
          [xattr]: await installedVersionOf('@napi-rs/xattr'),
        });
  const resolve = (specifier: string): string => Bun.resolveSync(specifier, folder);
  return {
    bun: target === HOST ? undefined : resolve(`${bun}/bin/bun`),
    ripgrep: resolve(`${ripgrep}/bin/rg`),
    xattr: resolve(xattr),
  };
}

async function install(target: Target, dependencies: Record<string, string>): Promise<string> {
  const folder = path.join(ROOT, 'node_modules/.cache/helve', target);
  const [os, cpu] = target.split('-');
  await Bun.write(path.join(folder, 'package.json'), JSON.stringify({ dependencies }));
  await run([process.execPath, 'install', '--ignore-scripts', `--os=${os}`, `--cpu=${cpu}`], folder);
  return folder;
}

async function installedVersionOf(name: string): Promise<string> {
  return (await Bun.file(path.join(ROOT, 'node_modules', name, 'package.json')).json()).version;
}
