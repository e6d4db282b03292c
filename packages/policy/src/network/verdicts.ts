import type { ConnectionVerdict, Destination } from '@helve/core/guard';
import { canonicalHost, type HostPattern, matchesHost } from '../rules/host-pattern.ts';

export interface HostRules {
  allowed: readonly HostPattern[];
  denied: readonly HostPattern[];
}

export const WEB_PORTS = [80, 443];

/** Canonical hosts that lead to this machine or to its cloud provider. A wildcard never allows them. */
const LOCAL_ADDRESSES = {
  loopback: /^(localhost|(127|0)(\.\d+){3}|\[::\])$/,
  'link-local': /^(169\.254(\.\d+){2}|\[fe[89ab][\da-f]:.*)$/,
  'cloud metadata': /^(100\.100\.100\.200|\[fd00:ec2::254\]|\[fd20:ce::254\])$/,
};

export const localKindOf = (host: string): string | undefined =>
  Object.entries(LOCAL_ADDRESSES).find(([, pattern]) => pattern.test(host))?.[0];

/** Decides from the name alone, because even looking up a name sends it to a server. */
export function judgeHost(destination: Destination, rules: HostRules): ConnectionVerdict {
  const { port } = destination;
  const host = canonicalHost(destination.host);
  if (!host) return { decision: 'deny', reason: 'it is not a valid host name' };
  const kind = localKindOf(host);
  const matches = (pattern: HostPattern): boolean => matchesHost(pattern, { host, port });
  if (rules.denied.some(matches)) return { decision: 'deny', reason: 'it is in sandbox.network.deniedDomains' };
  if (rules.allowed.some((pattern) => matches(pattern) && (!kind || pattern.host === host)))
    return { decision: 'allow' };
  if (kind && host !== 'localhost') return { decision: 'deny', reason: unlistedAddress('it is', kind) };
  return { decision: 'ask', pattern: !kind && WEB_PORTS.includes(port) ? host : `${host}:${port}` };
}

/** Says why an allowed name may not be reached at an IP address that it resolved to, or returns undefined if it may. */
export function addressProblem({ host: resolved, port }: Destination, rules: HostRules): string | undefined {
  // A link-local IPv6 address can end with the name of an interface.
  const host = canonicalHost(resolved.replace(/%.*/, ''));
  if (!host) return `it resolves to ${resolved}, which is not a valid address`;
  const lists = (patterns: readonly HostPattern[]): boolean =>
    patterns.some((pattern) => pattern.host === host && matchesHost(pattern, { host, port }));
  if (lists(rules.denied)) return `it resolves to ${resolved}, which is in sandbox.network.deniedDomains`;
  const kind = localKindOf(host);
  return kind && !lists(rules.allowed) ? unlistedAddress(`it resolves to ${resolved},`, kind) : undefined;
}

const unlistedAddress = (lead: string, kind: string): string =>
  `${lead} a ${kind} address that sandbox.network.allowedDomains does not list`;
