import fs from 'node:fs';
import path from 'node:path';
import { type Environment, withoutCredentials } from '@helve/system';
import { run } from '../run.ts';
import { ROOT } from '../workspaces.ts';

/** Simulates a new user's machine: a folder outside the checkout, and a home folder with only a git identity. */
export interface CleanEnvironment {
  env: Environment;
  /** Creates a folder and returns its path. */
  folder(...names: string[]): string;
  run(argv: string[], cwd: string): Promise<string>;
}

export async function createCleanEnvironment(root: string): Promise<CleanEnvironment> {
  const folder = (...names: string[]): string => {
    const made = path.resolve(root, ...names);
    fs.mkdirSync(made, { recursive: true });
    return made;
  };
  const home = folder('home');
  fs.writeFileSync(path.join(home, '.gitconfig'), '[user]\nname = Check\nemail = check@example.com\n');
  // Proxies and certificates stay, since third-party packages come from the user's own registry.
  const inherited = Object.entries(withoutCredentials(process.env)).filter(
    ([name]) => !/^(ANTHROPIC|XDG|GIT|BUN_INSTALL)/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    PATH: [path.dirname(process.execPath), process.env.PATH].join(path.delimiter),
    HOME: home,
    NPM_CONFIG_AUDIT: 'false',
    NPM_CONFIG_UPDATE_NOTIFIER: 'false',
    BUN_INSTALL: folder('bun'),
    NPM_CONFIG_REGISTRY: (await run(['npm', 'config', 'get', 'registry', '--no-workspaces'], ROOT)).trim(),
  };
  return { env, folder, run: (argv, cwd) => run(argv, cwd, env) };
}
