import { describe, expect, setDefaultTimeout, test } from 'bun:test';
import { hasSandbox } from '@helve/testkit';
import { approver, sandboxed } from './support.ts';

setDefaultTimeout(60_000);

const canSandbox = await hasSandbox();

function signWithSsh(repo, key, passphrase = '') {
  repo.sh(`mkdir -p $(dirname ${key}); ssh-keygen -q -t ed25519 -N '${passphrase}' -f ${key}`);
  repo.sh(`git config gpg.format ssh; git config user.signingKey ${key}; git config commit.gpgSign true`);
}

const isSigned = (repo) => repo.git('cat-file', 'commit', 'HEAD').includes('BEGIN SSH SIGNATURE');

describe.skipIf(!Bun.which('ssh-keygen'))('signing', () => {
  test('needs no approval when the key is readable in the sandbox', async () => {
    await using repo = sandboxed();
    signWithSsh(repo, repo.path('.git/key'));
    await repo.commit({ amend: true });
    expect(isSigned(repo)).toBe(true);
  });

  test('fails rather than wait for a passphrase or go unsigned', async () => {
    await using repo = sandboxed({ permissions: { allow: ['GitCommit', 'GitCommit(unsandboxed)'] } });
    signWithSsh(repo, repo.path('.git/key'), 'locked');
    expect(await repo.refusal({ amend: true })).toMatch(/passphrase/);
  });

  test.skipIf(!canSandbox)('asks to leave the sandbox for a key in ~/.ssh, and runs hooks once', async () => {
    await using repo = sandboxed();
    signWithSsh(repo, `${repo.home}/.ssh/id_ed25519`);
    repo.hook('pre-commit', 'echo ran >> .git/runs');
    expect(await repo.refusal({ amend: true })).toMatch(/Signing failed.*GitCommit\(unsandboxed\)/s);
    const user = approver(() => ({ allow: true, always: true }));
    await repo.commit({ amend: true }, user);
    expect([isSigned(repo), repo.read('.git/runs')]).toEqual([true, 'ran\n']);
    await repo.commit({ amend: true, message: 'Describe it once more' }, user);
    expect([isSigned(repo), user.requests.length]).toEqual([true, 1]);
  });
});

test('a signer that never answers is stopped', async () => {
  await using repo = sandboxed({ settings: { signingTimeoutMs: 300 } });
  repo.write('.git/signer', '#!/bin/sh\nsleep 60\n', 0o755);
  repo.sh('git config gpg.program $PWD/.git/signer; git config commit.gpgSign yes');
  expect(await repo.refusal({ amend: true })).toContain('Signing gave no answer');
});

test.skipIf(!canSandbox)('a hook runs in the sandbox until the user approves running it outside', async () => {
  await using repo = sandboxed();
  repo.sh('echo x > a.txt; echo y > b.txt');
  repo.hook('pre-commit', 'touch ~/cache || { git add b.txt; exit 1; }');
  expect(await repo.refusal({ files: ['a.txt'] })).toMatch(/cache.*GitCommit\(unsandboxed\)/s);
  expect(repo.exists(`${repo.home}/cache`)).toBe(false);
  const user = approver();
  await repo.commit({ files: ['a.txt'] }, user);
  expect(user.requests).toMatchObject([{ kind: 'further' }]);
  expect(repo.committed()).toEqual(['a.txt']);
});

test.skipIf(!canSandbox)('a hook that succeeds in the sandbox is not run outside it', async () => {
  await using repo = sandboxed();
  repo.hook('pre-commit', 'touch ~/cache; true');
  expect((await repo.commit({ amend: true })).text).toContain('cache');
});

test('leaves nothing in the temporary folder', async () => {
  await using repo = sandboxed();
  repo.write('a.txt', 'x\n');
  repo.hook('pre-commit', 'dirname "$(dirname "$GIT_INDEX_FILE")" > .git/temp');
  await repo.commit({ files: ['a.txt'] });
  await repo.refusal();
  expect(repo.sh('ls "$(cat .git/temp)"')).not.toContain('commit-');
});

test.skipIf(!canSandbox)('files that the sandbox hides are not committed as deleted or empty', async () => {
  const files = { 'a.txt': 'a\n', 'private.txt': 'p\n', 'vault/key': 'k\n' };
  const deny = ['Read(/private.txt)', 'Read(/vault/**)'];
  await using repo = sandboxed({ files, permissions: { allow: ['GitCommit'], deny } });
  repo.write('a.txt', 'x\n');
  await repo.commit({ files: ['.'] });
  expect(repo.committed()).toEqual(['a.txt']);
  expect(repo.status()).toEqual([]);
});
