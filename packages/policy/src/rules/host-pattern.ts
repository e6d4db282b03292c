import { type HostPattern, normalizeHost, readHostPattern } from '../network/hosts.ts';

/**
 * Compiles the specifier of a `WebFetch(domain:example.com)` rule. Settings that name something else must still load,
 * so a doubtful allow rule matches nothing, and a doubtful deny or ask rule matches too much rather than too little.
 */
export function compileHostPattern(specifier: string, restricts: boolean): HostPattern | undefined {
  const host = specifier.replace(/^domain\s*:/i, '');
  // An allow rule covers only the name of this machine that it has, and a restriction covers all of them.
  if (!restricts) return readHostPattern(host, normalizeHost);
  return readHostPattern(host.replace(/^.*?:\/\//, '').replace(/\/.*/, '')) ?? { host: '*' };
}
