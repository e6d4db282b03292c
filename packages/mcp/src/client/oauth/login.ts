import { messageOf } from '@helve/core';
import { parseConfig, type RemoteConfig, usesOAuth } from '../config.ts';
import { toSafeLine } from '../text.ts';
import type { LoginControls } from './flow.ts';
import { LoginStore } from './store.ts';

/** The options of `logIn`. */
export interface LoginOptions extends LoginControls {
  /** Where logins are stored. Give `connectServers` the same folder. */
  loginFolder: string;
  /** The values for `${VAR}` in the entry. */
  env?: Record<string, string | undefined>;
}

/** Logs in to the server of one `mcpServers` entry with OAuth, and stores the tokens. */
export async function logIn(entry: unknown, options: LoginOptions): Promise<void> {
  const config = remoteConfig(entry, options.env);
  if (!usesOAuth(config)) throw new Error('Its "headers" set Authorization. Remove that header to use a login.');
  const { authorize } = await import('./flow.ts');
  await authorize(config, new LoginStore(options.loginFolder, config.url), options).catch((cause) => {
    throw new Error(toSafeLine(messageOf(cause)), { cause });
  });
}

/** Deletes the stored login. Returns false if there was none. */
export function logOut(entry: unknown, { loginFolder, env }: Pick<LoginOptions, 'loginFolder' | 'env'>): boolean {
  return new LoginStore(loginFolder, remoteConfig(entry, env).url).remove();
}

function remoteConfig(entry: unknown, env: LoginOptions['env'] = process.env): RemoteConfig {
  const config = parseConfig(entry, env);
  if (config.type === 'stdio') throw new Error('It is a local program. Only a server with a "url" has a login.');
  return config;
}
