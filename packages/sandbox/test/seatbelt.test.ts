import { expect, test } from 'bun:test';
import { createWorkspace } from '@helve/testkit';
import { seatbeltProfile, seatbeltVariables } from '../src/seatbelt.ts';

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

test("a command in plan mode cannot connect to the machine's loopback", () => {
  expect(seatbeltProfile({ ...empty, isInPlanMode: true }, scratch)).not.toContain('remote ip');
});

test('only loopback connections are allowed unless the network is enabled', () => {
  expect(seatbeltProfile(empty, scratch)).not.toContain('"*:*"');
  expect(seatbeltProfile({ ...empty, network: true }, scratch)).toContain('(remote ip "*:*")');
});

test("only here-documents and mktemp's files can be written in the system's temporary folders", () => {
  const line = seatbeltProfile(empty, scratch)
    .split('\n')
    .find((each) => each.includes('sh-thd'));
  const patterns = [...line.matchAll(/#"([^"]+)"/g)].map(([, source]) => new RegExp(source));
  const user = '/private/var/folders/ab/cd_0000gn/T';
  const writable = [`${user}/tmp.a1B2c3D4e5`, `${user}/build.a1B2c3D4/x`, '/private/var/tmp/sh-thd-1734'];
  const others = [
    user,
    `${user}/xcrun_db`,
    `${user}/com.apple.quicklookd`,
    `${user}/helve-a1B2c3/x`,
    '/private/var/tmp/x',
  ];
  expect([...writable, ...others].filter((path) => patterns.some((each) => each.test(path)))).toEqual(writable);
});

test('a read-only workspace stays read-only in a folder that mktemp made', () => {
  const profile = seatbeltProfile({ ...empty, folders: ['/w'] }, scratch);
  expect(profile.indexOf('(deny file-write* (subpath "/w"))')).toBeGreaterThan(profile.indexOf('/T/'));
});

test("Java keeps the user's options and uses IPv4, and the tool shims get a cache of their own", () => {
  expect(seatbeltVariables(empty, { JAVA_TOOL_OPTIONS: '-Xmx1g' }, '/t/tmp')).toEqual({
    JAVA_TOOL_OPTIONS: '-Xmx1g -Djava.net.preferIPv4Stack=true',
    xcrun_db: '/t/tmp/xcrun_db',
  });
});

test('a settings file that no variable can replace is hidden only if it may hold a secret', () => {
  const files = {
    plain: 'enableScripts: false',
    token: 'npmAuthToken: x',
    url: 'registry = "https://a:b@example.com"',
  };
  using space = createWorkspace({ files });
  const hidden = Object.keys(files).map(space.path);
  const settingsCopies = hidden.map((original) => ({ original, copy: '/t/settings/a' }));
  expect(seatbeltProfile({ ...empty, hidden, settingsCopies }, scratch)).toContain(
    `file-read-xattr file-write* (subpath "${space.path('token')}") (subpath "${space.path('url')}"))`,
  );
});

test('a settings file that its tool cannot start without stays readable', () => {
  using space = createWorkspace({ files: { 'settings.xml': '<password>x</password>' } });
  const original = space.path('settings.xml');
  const settingsCopies = [{ original, copy: '/t/settings/a', isRequired: true }];
  const profile = seatbeltProfile({ ...empty, hidden: [original], settingsCopies }, scratch);
  expect(profile.split('\n').filter((line) => line.includes(original))).toEqual([
    `(deny file-write* (subpath "${original}"))`,
    `(deny network-outbound (subpath "${original}"))`,
  ]);
});
