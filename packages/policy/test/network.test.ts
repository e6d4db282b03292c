import { expect, test } from 'bun:test';
import { createNetworkPolicy } from '../src/network/network-policy.ts';
import { addressProblem, judgeHost } from '../src/network/verdicts.ts';
import { hostPatternProblem, parseHostPattern } from '../src/rules/host-pattern.ts';

const rules = (allowed, denied = []) => ({
  allowed: allowed.map(parseHostPattern),
  denied: denied.map(parseHostPattern),
});

test.each([
  ['example.com', 'example.com', 22, 'allow'],
  ['Example.COM', 'EXAMPLE.com.', 443, 'allow'],
  ['bücher.example', 'xn--bcher-kva.example', 443, 'allow'],
  ['example.com', 'www.example.com', 443, 'ask'],
  ['*.example.com', 'a.b.example.com', 443, 'allow'],
  ['*.example.com', 'example.com', 443, 'ask'],
  ['*.example.com', 'notexample.com', 443, 'ask'],
  ['example.com:8443', 'example.com', 8443, 'allow'],
  ['example.com:8443', 'example.com', 443, 'ask'],
  ['localhost:5432', '[::1]', 5432, 'allow'],
  ['127.0.0.1:5432', 'localhost', 5432, 'allow'],
  ['*', 'example.com', 443, 'allow'],
  ['*', 'localhost', 80, 'ask'],
  ['*', '169.254.169.254', 80, 'deny'],
  ['*', '2852039166', 80, 'deny'],
  ['169.254.1.1', '169.254.1.1', 80, 'allow'],
  ['*', 'a$(b).example.com', 80, 'deny'],
])('with %s allowed, %s:%d is "%s"', (pattern, host, port, decision) => {
  expect(judgeHost({ host, port }, rules([pattern])).decision).toBe(decision);
});

test('a denial takes priority', () => {
  const verdict = judgeHost({ host: 'A.example.com.', port: 443 }, rules(['a.example.com'], ['*.example.com']));
  expect(verdict).toEqual({ decision: 'deny', reason: 'it is in sandbox.network.deniedDomains' });
});

test('a question includes the port, unless it is a web port of another machine', () => {
  const patternOf = (host, port) => judgeHost({ host, port }, rules([])).pattern;
  expect(patternOf('example.com', 443)).toBe('example.com');
  expect(patternOf('example.com', 22)).toBe('example.com:22');
  expect(patternOf('127.0.0.1', 80)).toBe('localhost:80');
});

test.each([
  ...['127.0.0.1', '127.8.9.1', '0.0.0.0', '::', '::1', '::ffff:127.0.0.1'].map((host) => [host, 'loopback']),
  ...['169.254.169.254', '::ffff:a9fe:a9fe', 'fe80::1%eth0', 'FEBF::1'].map((host) => [host, 'link-local']),
  ...['fd00:ec2::254', '100.100.100.200'].map((host) => [host, 'cloud metadata']),
])('a name that resolves to %s is refused as %s', (host, kind) => {
  expect(addressProblem({ host, port: 80 }, rules(['*', 'example.com']))).toContain(`a ${kind} address`);
});

test('a name may resolve to a public, private or listed address, but not to a denied one', () => {
  const problem = (host, port) => addressProblem({ host, port }, rules(['localhost:4873'], ['10.0.0.9']));
  for (const host of ['192.0.2.1', '10.0.0.1', '2001:db8::1', 'fe8::1']) expect(problem(host, 80)).toBeUndefined();
  expect(problem('127.0.0.1', 4873)).toBeUndefined();
  expect(problem('127.0.0.1', 4874)).toContain('loopback');
  expect(problem('10.0.0.9', 80)).toContain('deniedDomains');
});

test.each(['https://example.com', 'example.com/a', 'a*.com', '*.', 'a:0', 'a:70000', 'a b', 'me@a', '::1', ''])(
  '%j is not a host pattern',
  (text) => expect(hostPatternProblem(text)).toContain('Write example.com'),
);

test('only local ports that are allowed by number, and not denied, are bridged in', () => {
  const allowedDomains = ['localhost', 'localhost:1', '127.0.0.1:1', '[::1]:2', 'localhost:3', 'example.com:4'];
  const { localPorts } = createNetworkPolicy({ network: { allowedDomains, deniedDomains: ['localhost:3'] } });
  expect(localPorts).toEqual([1, 2]);
});
