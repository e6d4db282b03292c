// Decides what a tool may fetch. The lists of the sandbox's proxy apply, together with the `WebFetch` rules.

import type { Destination, FetchPermit } from '@helve/core/guard';
import { canonicalHost, type HostPattern, matchesHost, normalizeHost } from '../rules/host-pattern.ts';
import type { RuleSet } from '../rules/rule-set.ts';
import { FETCH_RULE } from '../rules/syntax.ts';
import { allow, ask, type CheckResult, deny } from '../verdict.ts';
import { type HostRules, localKindOf, WEB_PORTS } from './verdicts.ts';

/** RFC 1918, carrier-grade NAT (which VPNs use too), and IPv6 unique local and site-local addresses. */
const PRIVATE_ADDRESS =
  /^(10(\.\d+){3}|(192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(\.\d+){2}|\[f([cd][\da-f]|e[c-f])[\da-f]:.*)$/;

/** `host` is canonical, and `spelling` keeps `localhost` apart from `127.0.0.1`. */
interface Target extends Destination {
  spelling: string;
  /** Set for an address that is not public. Only a rule that names it allows it. */
  kind?: string;
}

/** A pattern, with the rule or setting that it comes from. */
type Listed = HostPattern & { source: string };

export class FetchPolicy {
  readonly #rules: RuleSet;
  readonly #sandboxHosts: HostRules;

  constructor(rules: RuleSet, sandboxHosts: HostRules) {
    this.#rules = rules;
    this.#sandboxHosts = sandboxHosts;
  }

  /** Decides from the name alone, because even looking up a name sends it to a server. */
  judge(text: string, tool: string): CheckResult {
    const target = targetOfUrl(text);
    if (!target) return deny('Only an http:// or https:// URL with a valid host name can be fetched.');
    const { kind } = target;
    const name = patternFor(target);
    const deniedTool = this.#rules.forTool('deny', FETCH_RULE);
    if (deniedTool) return deny(`The rule ${deniedTool} denies ${FETCH_RULE}.`);
    const denied = this.#restriction('deny', target);
    if (denied) return deny(`The ${denied.source} denies ${name}.`);

    const allowed = this.#allowances(target).find(({ host }) => !kind || !host.startsWith('*'));
    const needsRule = kind && !allowed ? `${name} is a ${kind} address, which needs ${ruleNaming(target)}.` : undefined;
    if (needsRule && kind !== 'loopback' && kind !== 'private') return deny(needsRule);
    const askWith = (reason: string, rule?: string): CheckResult => ({
      ...ask(reason, rule),
      bypassDenialReason: needsRule,
    });
    const askedTool = this.#rules.forTool('ask', FETCH_RULE);
    if (askedTool) return askWith(`The rule ${askedTool} asks before ${FETCH_RULE} runs.`);
    const asked = this.#restriction('ask', target);
    if (asked) return askWith(`The ${asked.source} asks before ${name} is fetched.`);
    if (allowed) return allow(`The ${allowed.source} allows ${name}.`);
    if (kind) return askWith(`${name} is a ${kind} address, not a public site.`, ruleFor(target));
    const toolRule = this.#rules.forTool('allow', FETCH_RULE) ?? this.#rules.forTool('allow', tool);
    if (toolRule) return allow(`The rule ${toolRule} allows any public host.`);
    return askWith(`This sends the URL to ${name}, which is not an allowed host yet.`, ruleFor(target));
  }

  /** Uses `https`, unless the URL has a port, or its host is local or named by a rule. */
  upgrade(url: URL): URL {
    const target = url.protocol === 'http:' && !url.port && targetOf(url.hostname, portOf(url));
    if (!target || target.kind || this.#allowances(target).some(({ host }) => host !== '*')) return url;
    return new URL(url.href.replace('http:', 'https:'));
  }

  /** The URL must be authorized. If its host is itself an address, that address is authorized too. */
  permit(url: URL): FetchPermit {
    const addressProblem = (address: string): string | undefined => {
      // A link-local IPv6 address can end with the name of an interface.
      const target = targetOf(address.replace(/%.*/, ''), portOf(url));
      if (!target) return `it resolves to ${address}, which is not a valid address`;
      const denied = this.#restriction('deny', target);
      if (denied) return `it resolves to ${address}, which the ${denied.source} denies`;
      if (!target.kind || target.host === canonicalHost(url.hostname) || this.#namesAddress(target)) return undefined;
      return `it resolves to ${address}, a ${target.kind} address, which needs ${ruleNaming(target)}`;
    };
    return { url, addressProblem };
  }

  #restriction(list: 'ask' | 'deny', target: Target): Listed | undefined {
    const fromSandbox = list === 'deny' ? fromSetting('deniedDomains', this.#sandboxHosts.denied) : [];
    return [...this.#fromRules(list), ...fromSandbox].find((pattern) => matchesHost(pattern, target));
  }

  #allowances(target: Target): Listed[] {
    const asSpelled = { host: target.spelling, port: target.port };
    return [
      ...this.#fromRules('allow').filter((pattern) => matchesHost(pattern, asSpelled)),
      ...fromSetting('allowedDomains', this.#sandboxHosts.allowed).filter((pattern) => matchesHost(pattern, target)),
    ];
  }

  /** A name often resolves to both `127.0.0.1` and `::1`, so here a rule for one name of this machine covers all. */
  #namesAddress({ host, port }: Target): boolean {
    return [...this.#rules.hosts.allow, ...this.#sandboxHosts.allowed].some(
      (pattern) => canonicalHost(pattern.host) === host && (pattern.port ?? port) === port,
    );
  }

  #fromRules(list: 'allow' | 'ask' | 'deny'): Listed[] {
    return this.#rules.hosts[list].map(({ text, ...pattern }) => ({ ...pattern, source: `rule ${text}` }));
  }
}

/** The patterns' hosts must be canonical. */
export function matchesUrl(patterns: readonly HostPattern[], url: string): boolean {
  const target = targetOfUrl(url);
  return target !== undefined && patterns.some((pattern) => matchesHost(pattern, target));
}

function targetOfUrl(text: string): Target | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url && /^https?:$/.test(url.protocol) ? targetOf(url.hostname, portOf(url)) : undefined;
}

function targetOf(name: string, port: number): Target | undefined {
  const [host, spelling] = [canonicalHost(name), normalizeHost(name)];
  if (!host || !spelling) return undefined;
  return { host, port, spelling, kind: localKindOf(host) ?? (PRIVATE_ADDRESS.test(host) ? 'private' : undefined) };
}

const fromSetting = (name: string, patterns: readonly HostPattern[]): Listed[] =>
  patterns.map((pattern) => ({ ...pattern, source: `setting sandbox.network.${name}` }));

const portOf = ({ port, protocol }: URL): number => Number(port || (protocol === 'https:' ? 443 : 80));

const patternFor = ({ spelling, port, kind }: Target): string =>
  !kind && WEB_PORTS.includes(port) ? spelling : `${spelling}:${port}`;

const ruleFor = (target: Target): string => `${FETCH_RULE}(domain:${patternFor(target)})`;

const ruleNaming = (target: Target): string => `a rule that names it, such as ${ruleFor(target)}`;
