import { describe, expect, test } from 'bun:test';
import { effect } from '@helve/core';
import { commands, createProject } from './support.ts';

const { policyWith, sh, home } = createProject(
  undefined,
  `git branch -m main; git init -q --bare ../bare; mkdir ~/.ssh; echo key > ~/.ssh/id_ed25519
   git remote add origin git@example.com:o/r.git; git remote add web https://example.com/o/r.git
   git remote add token https://me:secret@example.com/o/r.git; git remote add local ../bare
   git remote add mixed https://example.com/o/r.git; git remote set-url --push mixed ssh://example.com/o/r.git
   git config url.git@example.com:.insteadOf short/`,
);
const withNetwork = (network, more) => policyWith({ mode: 'auto', sandbox: { network }, ...more });
const proxy = { allowedDomains: [] };
const overSsh = commands`
  git push
  git -C src fetch --depth 1 origin main
  git pull --rebase
  git fetch --all
  git push mixed main
  git clone short/r.git
  ssh example.com uptime`;

describe('a command that cannot reach its server asks before it runs', () => {
  test('with a closed network', async () => {
    const { expectAll } = withNetwork(false, { env: { GH_TOKEN: 'x' } });
    await expectAll('ask', [...overSsh, 'git fetch web', 'git push unknown main', 'git push local', 'gh pr view']);
    await expectAll('allow', ['git fetch local', 'git push . main:other', 'git push --help', 'gh pr view --help']);
  });

  test('behind the proxy', async () => {
    const { expectAll } = withNetwork(proxy);
    await expectAll('ask', ['git fetch', 'git push web main', 'gh pr view 2>/dev/null || echo none']);
    await expectAll('allow', ['git fetch web', 'git pull mixed', 'git push token main', 'GH_TOKEN=x gh pr view']);
    await withNetwork(proxy, { env: { GITHUB_TOKEN: 'x' } }).expectAll('allow', ['gh pr view']);
  });

  test('with an open network, only for what is hidden', async () => {
    const { expectAll } = withNetwork(true);
    await expectAll('ask', ['git push', 'gh pr view']);
    await expectAll('allow', ['git push web main', 'git push unknown', 'GIT_SSH_COMMAND="ssh -i key" git push']);
    const readable = withNetwork(true, { allow: ['Read(~/.ssh/**)', 'Read(~/.config/gh/**)'] });
    await readable.expectAll('allow', ['git push', 'gh pr view']);
  });

  test('but not in a mode that never asks, nor for a program of the project with the same name', async () => {
    await withNetwork(false, { mode: 'bypassPermissions' }).expectAll('allow', overSsh);
    expect((await withNetwork(false).confine('./gh pr view')).sandboxed).toBe(true);
  });

  test('but not with nobody to ask, where the rest of the line can still work', async () => {
    const { policy, callInfo } = withNetwork(proxy);
    const unattended = { ...callInfo, isUnattended: true };
    for (const command of ['git fetch; make', 'gh pr view || echo none', 'ssh -G example.com']) {
      expect((await policy.judge([effect.shell(command)], unattended)).decision).toBe('allow');
      expect((await policy.confine(effect.shell(command), unattended)).sandboxed).toBe(true);
    }
  });

  test("and another call's question does not take this call's line out of the sandbox", async () => {
    const { policy, callInfo } = withNetwork(proxy);
    const [line, unattended] = [effect.shell('gh pr merge 1'), { ...callInfo, isUnattended: true }];
    expect((await policy.judge([line], unattended)).decision).toBe('allow');
    expect((await policy.judge([line], callInfo)).decision).toBe('ask');
    expect((await policy.confine(line, unattended)).sandboxed).toBe(true);
    expect((await policy.confine(line, callInfo)).sandboxed).toBe(false);
  });

  test('once for the whole line, which then runs outside', async () => {
    const { bash, confine } = withNetwork(proxy);
    const line = 'git add -A && git commit -m x && git push';
    expect(await bash(line)).toMatchObject({
      decision: 'ask',
      reasons: [
        '`git push` uses SSH, which does not work in the sandbox. The whole line would run outside the sandbox, including `git add -A`, `git commit -m x`.',
      ],
      suggestions: [],
    });
    expect(await confine(line)).toEqual({ sandboxed: false });
    expect((await bash('git push origin main | tail')).suggestions).toEqual([
      { list: 'excludedCommands', rule: 'git push origin main' },
    ]);
  });

  test("the default remote is the branch's own", async () => {
    sh('git config branch.main.remote web; git config branch.main.merge refs/heads/main');
    await withNetwork(proxy).expectAll('allow', ['git pull']);
  });
});

test('the queries of gh share one rule, which allows nothing else', async () => {
  const { bash, policy, expectAll } = withNetwork(proxy);
  const { suggestions } = await bash('gh pr view 12 && gh run list | head');
  expect(suggestions).toEqual([{ list: 'excludedCommands', rule: 'gh (read-only)' }]);
  policy.addRules(suggestions);
  await expectAll(
    'allow',
    commands`
      gh issue view 3 --repo o/r --json title -q '.title + "://"'
      gh pr diff https://github.com/o/r/pull/1 | head
      gh run list -w ci
      gh api repos/o/r/pulls/1/comments --paginate --jq '.[]'
      gh api -X GET -H 'Accept: text/plain' user`,
  );
  await expectAll(
    'ask',
    commands`
      gh pr merge 1
      gh auth token
      gh co -
      gh co ''
      gh pr view --web
      gh pr list -w
      gh pr view -R example.com/o/r
      gh repo view example.com/o/r
      gh pr view https://example.com/o/r/pull/1
      GH_HOST=example.com gh pr view
      GH_PAGER=./x gh pr view
      gh pr view $X
      gh pr view; ./script
      gh api repos/o/r -XDELETE
      gh api repos/o/r/issues -f title=x
      gh api repos/o/r/issues --input a.txt
      gh api -H 'X-HTTP-Method-Override: DELETE' repos/o/r
      gh api https://example.com/x`,
  );
});

test("a registry's settings are hidden unless the network is open, and ~/.npmrc always is", async () => {
  const files = ['.npmrc', '.m2/settings.xml', '.gradle/gradle.properties', '.config/pip/pip.conf'];
  async function hiddenWith(network) {
    const { hidden } = await withNetwork(network).confine('make');
    return files.filter((file) => hidden.includes(`${home}/${file}`));
  }
  expect([await hiddenWith(false), await hiddenWith(proxy), await hiddenWith(true)]).toEqual([
    files,
    files,
    ['.npmrc'],
  ]);
});
