import { expect, test } from 'bun:test';
import { effect } from '@helve/core';
import { createProject } from './support.ts';

const { policyWith } = createProject();
const judge = (options, url) => policyWith(options).call('WebFetch', [effect.network(url)], { isReadOnly: true });
const domains = (...hosts) => hosts.map((host) => `WebFetch(domain:${host})`);
const ANY = { allow: ['WebFetch', ...domains('*')] };

test.each([
  ['ask', 'https://example.com', {}],
  ['ask', 'https://example.com', { mode: 'auto', sandbox: { network: true } }],
  ['allow', 'https://example.com', { mode: 'bypassPermissions' }],
  ['allow', 'https://example.com', { mode: 'plan', allow: ['WebFetch'] }],
  ['allow', 'https://example.com', { allow: ['WebFetch(*)'] }],
  ['allow', 'https://EXAMPLE.com.:8443/a', { allow: domains('Example.COM') }],
  ['ask', 'https://www.example.com', { allow: domains('example.com') }],
  ['ask', 'https://example.com@example.org', { allow: domains('example.com') }],
  ['allow', 'https://a.b.example.com', { allow: domains('*.example.com') }],
  ['allow', 'https://example.com', { sandbox: { network: { allowedDomains: ['example.com'] } } }],
  ['deny', 'https://example.com', { ...ANY, sandbox: { network: { deniedDomains: ['example.com'] } } }],
  ['deny', 'https://a.example.com', { ...ANY, deny: domains('*.example.com') }],
  ['ask', 'https://example.com', { ...ANY, ask: domains('example.com') }],
  ['allow', 'https://example.com', { allow: ['WebFetch(example.com)'] }],
  ['ask', 'https://example.com/b', { allow: ['WebFetch(https://example.com/a)'] }],
  ['deny', 'https://example.com/b', { ...ANY, deny: ['WebFetch(https://example.com/a)'] }],
  ['allow', 'https://example.org', { ...ANY, deny: ['WebFetch(https://example.com/a)'] }],
  ['deny', 'https://example.org', { ...ANY, deny: domains('example.*') }],
  ['deny', 'file:///etc/passwd', ANY],
  ['allow', 'http://127.0.0.1:3000', { allow: domains('127.0.0.1') }],
  ['ask', 'http://localhost:3000', { allow: domains('127.0.0.1') }],
  ['deny', 'http://[::1]:3000', { allow: domains('[::1]'), deny: domains('localhost') }],
  ['allow', 'http://10.0.0.5', { allow: domains('10.0.0.5') }],
  ['deny', 'http://169.254.169.254', ANY],
  ['deny', 'http://[fd00:ec2::254]', ANY],
  ['allow', 'http://172.32.0.1', ANY],
])('%s %s with %j', async (decision, url, options) => {
  expect((await judge(options, url)).decision).toBe(decision);
});

test.each([
  'localhost',
  '2130706433',
  '10.1.2.3',
  '172.31.0.1',
  '192.168.0.1',
  '100.64.0.1',
  '[fd12::1]',
  '[::ffff:a00:1]',
])('neither a wildcard nor bypassPermissions allows %s', async (host) => {
  expect((await judge(ANY, `http://${host}`)).decision).toBe('ask');
  expect((await judge({ ...ANY, mode: 'bypassPermissions' }, `http://${host}`)).decision).toBe('deny');
});

test.each([
  ['https://example.com/a', 'example.com'],
  ['https://example.com:8443', 'example.com:8443'],
  ['http://[::1]:3000', '[::1]:3000'],
])('the rule suggested for %s allows it', async (url, pattern) => {
  expect((await judge({}, url)).suggestions).toEqual([{ list: 'allow', rule: domains(pattern)[0] }]);
  expect((await judge({ allow: domains(pattern) }, url)).decision).toBe('allow');
});

test('a name may resolve only to a public address, or to one that a rule names', () => {
  const { policy } = policyWith({
    allow: domains('*', 'example.com', '10.0.0.5', 'localhost:443'),
    deny: domains('192.0.2.9'),
  });
  const { addressProblem } = policy.fetch.permit(new URL('https://example.com'));
  for (const address of ['192.0.2.1', '2001:db8::1', '10.0.0.5', '::1'])
    expect(addressProblem(address)).toBeUndefined();
  expect(addressProblem('10.0.0.6')).toContain('private address, which needs a rule that names it');
  expect(addressProblem('fe80::1%eth0')).toContain('link-local');
  expect(addressProblem('192.0.2.9')).toContain('denies');
  expect(policy.fetch.permit(new URL('http://example.com')).addressProblem('127.0.0.1')).toContain('loopback');
});

test('http becomes https, except with a port, or for a host that is local or named', () => {
  const { fetch } = policyWith({ allow: domains('*', 'example.org') }).policy;
  expect(fetch.upgrade(new URL('http://example.com/a?b')).href).toBe('https://example.com/a?b');
  for (const url of ['http://example.org/', 'http://example.com:8080/', 'http://localhost/'])
    expect(fetch.upgrade(new URL(url)).href).toBe(url);
});

test("a hook's condition matches only the host that it names", async () => {
  const { policy, callInfo } = policyWith();
  const matches = (url) =>
    policy.matchesRule(domains('example.com')[0], [effect.network(url)], { ...callInfo, tool: 'WebFetch' });
  expect([await matches('https://example.com/a'), await matches('https://example.org')]).toEqual([true, false]);
});
