import type { Environment } from '@helve/system';
import { unlessSet } from '../host-environment.ts';

/** Commands connect directly to the loopback, where their own servers and the bridged ports are. */
const NO_PROXY = 'localhost,127.0.0.1,::1,0.0.0.0';

/** By default these tools give up on a connection within a minute, which may be before the user has answered. */
const LONGER_TIMEOUTS: Environment = {
  npm_config_fetch_timeout: '600000',
  PIP_TIMEOUT: '600',
  UV_HTTP_TIMEOUT: '600',
  CARGO_HTTP_TIMEOUT: '600',
};

/** Returns the environment variables that send a command's connections to the proxy. */
export function proxyVariables(url: string, inherited: Environment): Environment {
  const proxies = Object.entries({ http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: NO_PROXY });
  const upperCase = proxies.map(([name, value]) => [name.toUpperCase(), value]);
  return { ...unlessSet(LONGER_TIMEOUTS, inherited), ...Object.fromEntries([...proxies, ...upperCase]) };
}
