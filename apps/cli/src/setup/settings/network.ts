// `sandbox.network` is a boolean or an object. The object's lists are settings of their own, so that they add up across
// files and each host is trusted separately. The object itself is stored as the value `ask`.
import type { SandboxRules } from '@helve/runtime';
import type { Entry } from './fields.ts';
import type { Settings } from './settings.ts';

/** The entry that says that a file uses the object form. */
export const OBJECT_FORM: Pick<Entry, 'key' | 'value'> = { key: 'sandbox.network', value: 'ask' };

export function networkOf(settings: Settings): SandboxRules['network'] {
  const form = settings.value('sandbox.network');
  const deniedDomains = settings.list('sandbox.network.deniedDomains');
  if (form === false) return false;
  // Only the proxy can deny a host, so a denial in any file turns an open network into a proxied one.
  if (form === true && deniedDomains.length === 0) return true;
  const allowedDomains = [...settings.list('sandbox.network.allowedDomains'), ...(form === true ? ['*'] : [])];
  return { allowedDomains, deniedDomains };
}
