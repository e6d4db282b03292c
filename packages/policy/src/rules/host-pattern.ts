import type { Destination } from '@helve/core/guard';

/** A parsed `example.com`, `*.example.com` or `*`. Without a port, it matches every port. */
export interface HostPattern {
  host: string;
  port?: number;
}

const PATTERN = /^(\*|(\*\.)?(\[[\da-f:.]+\]|[^\s*:/\\@?#%[\],]+))(?::(\d+))?$/i;
const LOCALHOST_ADDRESSES = ['127.0.0.1', '[::1]'];
const MAX_PORT = 65_535;

/**
 * Gives every spelling of a host one form: lower case, Punycode, no final dot, and IP addresses as a URL writes them.
 * `127.0.0.1` and `::1` become `localhost`. Returns undefined if the text is not a host.
 */
export function canonicalHost(text: string): string | undefined {
  const host = normalizeHost(text);
  return host && LOCALHOST_ADDRESSES.includes(host) ? 'localhost' : host;
}

/** As `canonicalHost`, but `localhost`, `127.0.0.1` and `::1` stay different hosts. */
export function normalizeHost(text: string): string | undefined {
  const url = `http://${text.includes(':') && !text.startsWith('[') ? `[${text}]` : text}`;
  if (!URL.canParse(url)) return undefined;
  const host = withoutIpv4Mapping(new URL(url).hostname.replace(/\.$/, ''));
  return /^([\w-]+(\.[\w-]+)*|\[.+\])$/.test(host) ? host : undefined;
}

/** `[::ffff:7f00:1]` is another way to write `127.0.0.1`. */
function withoutIpv4Mapping(host: string): string {
  const groups = /^\[::ffff:(\w+):(\w+)\]$/.exec(host)?.slice(1);
  const numbers = groups?.map((group) => Number.parseInt(group, 16));
  return numbers?.flatMap((number) => [number >> 8, number & 0xff]).join('.') ?? host;
}

function readHostPattern(text: string, spell = canonicalHost): HostPattern | undefined {
  const [, whole, wildcard = '', name, digits] = PATTERN.exec(text.trim()) ?? [];
  const host = name ? spell(name) : whole;
  const port = digits === undefined ? undefined : Number(digits);
  if (!host || port === 0 || (port ?? 0) > MAX_PORT) return undefined;
  return { host: wildcard + host, port };
}

/** Explains what is wrong with a host pattern and how to fix it, or returns undefined. */
export function hostPatternProblem(text: string): string | undefined {
  if (readHostPattern(text)) return undefined;
  return `${JSON.stringify(text)} is not a host. Write example.com, *.example.com or example.com:8443, with no scheme or path.`;
}

export function parseHostPattern(text: string): HostPattern {
  const pattern = readHostPattern(text);
  if (!pattern) throw new TypeError(hostPatternProblem(text));
  return pattern;
}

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

/** The destination's host must be canonical. `*.example.com` matches subdomains at any depth, but not `example.com`. */
export function matchesHost(pattern: HostPattern, { host, port }: Destination): boolean {
  if (pattern.port !== undefined && pattern.port !== port) return false;
  return pattern.host.startsWith('*') ? host.endsWith(pattern.host.slice(1)) : host === pattern.host;
}
