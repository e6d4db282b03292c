import { expect, test } from 'bun:test';
import { seatbeltProfile } from '../src/seatbelt.ts';

const scratch = { root: '/t', tempDir: '/t/tmp' };
const empty = { folders: [], writable: [], readOnly: [], pinned: [], hidden: [], network: false, repositories: [] };

test('each deny rule comes after the allow rule that it restricts', () => {
  const plan = { ...empty, writable: ['/w'], readOnly: ['/w/.git/hooks'], pinned: ['/w/.git'], hidden: ['/h/.ssh'] };
  const lines = seatbeltProfile(plan, scratch).split('\n');
  const expected = [
    '(deny default)',
    '(allow file-write* (subpath "/w"))',
    '(deny file-write* (subpath "/w/.git/hooks"))',
    '(deny file-write-unlink (literal "/w/.git") (literal "/w") (literal "/t/tmp"))',
    '(deny file-read-data file-read-xattr file-write* (subpath "/h/.ssh"))',
  ];
  expect(lines.filter((line) => expected.includes(line))).toEqual(expected);
});

test('an empty list produces no rule, because a rule without a filter would apply to everything', () => {
  expect(seatbeltProfile(empty, scratch)).not.toMatch(/\((allow|deny) [^()]*file-write[^()]*\)/);
});

test('quotes and backslashes in a path are escaped', () => {
  const profile = seatbeltProfile({ ...empty, writable: ['/a\\")(allow default)'] }, scratch);
  expect(profile).toContain(String.raw`(subpath "/a\\\")(allow default)")`);
});

test('a command that uses the proxy can verify certificates, but gets no DNS and no other address', () => {
  const profile = seatbeltProfile({ ...empty, usesProxy: true }, scratch);
  expect(profile).toContain('(allow network-outbound (remote ip "localhost:*"))');
  expect(profile).toContain('com.apple.trustd.agent');
  expect(profile).not.toMatch(/"\*:\*"|mDNSResponder/);
  expect(seatbeltProfile(empty, scratch)).not.toContain('trustd');
});

test('only loopback connections are allowed unless the network is enabled', () => {
  expect(seatbeltProfile(empty, scratch)).not.toContain('"*:*"');
  expect(seatbeltProfile({ ...empty, network: true }, scratch)).toContain('(remote ip "*:*")');
});
