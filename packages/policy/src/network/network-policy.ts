import { parseHostPattern } from '../rules/host-pattern.ts';
import type { NetworkPolicy, SandboxRules } from '../types.ts';
import { addressProblem, type HostRules, judgeHost } from './verdicts.ts';

/** Only the object form of `network` lets a connection through, or lets the user be asked about one. */
export function createNetworkPolicy({ network, bridgePorts }: SandboxRules = {}): NetworkPolicy & { hosts: HostRules } {
  const hosts = typeof network === 'object' ? network : undefined;
  const allowed = (hosts?.allowedDomains ?? []).map(parseHostPattern);
  const denied = (hosts?.deniedDomains ?? []).map(parseHostPattern);
  const judge: NetworkPolicy['judge'] = (destination) =>
    hosts ? judgeHost(destination, { allowed, denied }) : { decision: 'deny', reason: 'the sandbox has no network' };

  return {
    hosts: { allowed, denied },
    isClosed: !hosts,
    bridgesJobPorts: bridgePorts ?? Boolean(hosts),
    get localPorts() {
      const ports = allowed.flatMap(({ host, port }) => (host === 'localhost' && port ? [port] : []));
      return [...new Set(ports)].filter((port) => judge({ host: 'localhost', port }).decision === 'allow');
    },
    judge,
    addressProblem: (address, approved) =>
      addressProblem(address, { allowed: approved ? [...allowed, parseHostPattern(approved)] : allowed, denied }),
    allow: (pattern) => void allowed.push(parseHostPattern(pattern)),
  };
}
