import { expect, test } from 'bun:test';
import { createWorkspace } from '@helve/testkit';
import { checkBubblewrapVersion, namespaceRemedy } from '../src/linux/requirements.ts';

const APP_ARMOR = { 'proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1\n' };

test.each([
  [APP_ARMOR, 'profile bwrap "/opt/bwrap" flags=(unconfined) { userns, }'],
  [{ ...APP_ARMOR, '.dockerenv': '' }, '--security-opt seccomp=unconfined'],
  [{ 'proc/sys/user/max_user_namespaces': '0\n' }, 'sysctl -w user.max_user_namespaces=15000'],
  [{}, 'Allow unprivileged user namespaces'],
])('the remedy fits what forbids namespaces: %j', (files, remedy) => {
  using system = createWorkspace({ files });
  expect(namespaceRemedy('/opt/bwrap', system.dir)).toContain(remedy);
});

test('an old bubblewrap is named, with the version to install', async () => {
  using space = createWorkspace();
  for (const version of ['0.4.1', '0.10.0']) space.write(version, `#!/bin/sh\necho bubblewrap ${version}\n`, 0o755);
  const problem = await checkBubblewrapVersion(space.path('0.4.1'));
  expect([problem.message, problem.remedy]).toEqual(['bubblewrap 0.4.1 is too old.', 'Install 0.5 or later.']);
  expect(await checkBubblewrapVersion(space.path('0.10.0'))).toBeUndefined();
});
