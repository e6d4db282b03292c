import { describe, expect, test } from 'bun:test';
import { CONFIG_EXAMPLES } from './examples/git-config-writers.ts';
import { createProject, exampleCommands } from './support.ts';

const { policyWith, path, home, dir, write } = createProject(
  { 'a.txt': '', 'src/x.js': '', 'private/plan.txt': '' },
  `echo s > .env; mkdir ~/.aws; echo s | tee ~/.aws/{config,credentials} src/a.secret
   git branch -m main; git branch untracked; git init -q --bare ../remote; git remote add origin ../remote
   git push -qu origin main; git push -q origin main:feature; git init -q --separate-git-dir ../module module`,
);
const unsandboxed = { unsandboxed: true };

describe('confinement', () => {
  test('confinement follows the settings, and is the same for every ordinary command', async () => {
    const { confine } = policyWith({
      additionalDirectories: ['../lib'],
      sandbox: { network: true, writablePaths: ['~/.cache'] },
    });
    const writing = await confine('make');
    expect(writing).toMatchObject({ folders: [dir, path('../lib'), `${home}/.cache`], writable: true, network: true });
    expect(writing.hidden).toEqual(
      expect.arrayContaining([`${home}/.ssh`, `${home}/.aws`, `${home}/.local/share/helve`]),
    );
    expect(writing.hidden).not.toContain(path('.env'));
    expect(await confine('ls > out')).toEqual({ ...writing, commands: [['ls']] });
    expect(await confine('ls -a . ~ > "$TMPDIR/out" 2> /tmp/errors')).toEqual({
      ...writing,
      writable: false,
      commands: [['ls', '-a', '.', home]],
    });
    expect(await policyWith({ hasSandbox: false }).confine('make')).toEqual({ sandboxed: false });
  });

  test('paths that match deny rules are hidden, including new files', async () => {
    const { confine } = policyWith({ deny: ['Read(private/**)', 'Read(*.secret)', 'Read(./s*/x.*)'] });
    expect((await confine('make')).hidden).toEqual(
      expect.arrayContaining([path('private'), path('src/a.secret'), path('src/x.js')]),
    );
    write('b.secret', '');
    expect((await confine('make')).hidden).toContain(path('b.secret'));
  });

  test('the secrets that a search would read are hidden from it', async () => {
    const { confine } = policyWith();
    for (const command of ['grep -r s .', 'grep -r s "$PWD"', 'find . | xargs grep s', 'find . -exec grep s {} +']) {
      expect((await confine(command)).hidden).toContain(path('.env'));
    }
    expect((await confine('grep -r s src')).hidden).not.toContain(path('.env'));
    expect((await confine('grep -r s ~')).hidden).toContain(`${home}/.aws`);
  });

  test('the sandbox is told which folders a line searches and copies', async () => {
    expect(await policyWith().confine('grep -r s . && cp -r src copy; cd private && tar cf - .')).toMatchObject({
      searched: [dir],
      copied: expect.arrayContaining([path('src'), path('private')]),
    });
  });

  test('an approved or allowed read is not hidden, but the other files in its folder are', async () => {
    const inStore = ({ hidden }) => hidden.filter((each) => each.includes('.aws'));
    expect(inStore(await policyWith().confine('cat ~/.aws/config'))).toEqual([`${home}/.aws/credentials`]);
    expect(inStore(await policyWith({ allow: ['Read(~/.aws/**)'] }).confine('make'))).toEqual([]);
    expect(inStore(await policyWith({ mode: 'bypassPermissions' }).confine('cat ~/.aws/config'))).toEqual([
      `${home}/.aws`,
    ]);
  });
});

describe('running outside the sandbox', () => {
  const sandbox = { excludedCommands: ['npm install *'] };

  test('no allow rule or mode permits an unsandboxed run', async () => {
    expect((await policyWith({ allow: ['Bash'], mode: 'auto' }).bash('ls', unsandboxed)).decision).toBe('ask');
    expect(await policyWith({ mode: 'bypassPermissions' }).bash('make', unsandboxed)).toMatchObject({
      decision: 'deny',
      reasons: [expect.stringContaining('excludedCommands')],
    });
    expect((await policyWith({ hasSandbox: false }).bash('ls', unsandboxed)).decision).toBe('allow');
  });

  test('the approval can be saved as an excluded command', async () => {
    const { bash, policy } = policyWith();
    const { suggestions } = await bash('cd src && npm install x | tail', unsandboxed);
    expect(suggestions).toEqual([{ list: 'excludedCommands', rule: 'npm install *' }]);
    policy.addRules(suggestions);
    expect((await bash('cd src && npm install x | tail', unsandboxed)).decision).toBe('allow');
  });

  test('no command is excluded for sharing a line with one that may need it', async () => {
    expect(await policyWith().bash('npm install && npm test', unsandboxed)).toMatchObject({
      reasons: ['This would run outside the sandbox.'],
      suggestions: [],
    });
  });

  test('an excluded command runs outside without approval, unless its line changes something else', async () => {
    const { confine, bash, expectAll } = policyWith({ sandbox, mode: 'auto' });
    await expectAll('allow', ['cd src && CI=1 npm install | tail']);
    expect(await confine('cd src && CI=1 npm install | tail')).toEqual({ sandboxed: false });
    for (const command of ['npm install; ./script', 'npm install $(./x)', 'npm install; $X', 'PATH=. npm install']) {
      expect((await confine(command)).sandboxed).toBe(true);
      expect((await bash(command, unsandboxed)).decision).toBe('ask');
    }
    await expectAll('ask', ['npm install; grep -r s .', 'npm install > ../log', 'npm install; cat < "$X"']);
    await policyWith({ sandbox, mode: 'plan' }).expectAll('deny', ['npm install']);
    await policyWith({ sandbox, deny: ['Bash(npm *)'] }).expectAll('deny', ['npm install']);
  });
});

describe("git's config", () => {
  const tracking = createProject(
    undefined,
    'git init -q --bare ../remote; git remote add origin ../remote; git config push.autoSetupRemote true',
  );
  const canPush = { allow: ['Bash'], sandbox: { writablePaths: ['../remote'] } };
  const examples = (kind) => exampleCommands(CONFIG_EXAMPLES, kind, 'git ');

  test('the examples in the table hold', async () => {
    await policyWith(canPush).expectAll('ask', examples('asked'));
    await policyWith(canPush).expectAll('allow', examples('allowed'));
    await policyWith({ allow: ['Bash'], hasSandbox: false }).expectAll('allow', examples('asked'));
  }, 30_000);

  test('a command that writes the config runs outside the sandbox, together with the rest of its line', async () => {
    const { confine, bash } = policyWith(canPush);
    expect(await confine('git push -u origin main 2>&1 | tail')).toEqual({ sandboxed: false });
    expect(await bash('make && git push -u origin main')).toMatchObject({
      decision: 'ask',
      reasons: [expect.stringContaining('The whole line would run outside')],
      suggestions: [],
    });
  });

  test('a branch that a fetch may create is treated as a remote branch', async () => {
    const { expectAll } = policyWith({ allow: ['Bash'] });
    await expectAll('ask', ['git fetch && git checkout new', 'git pull; git switch -c mine origin/new']);
    const starts = ['main', 'a.txt', '-b new', 'FETCH_HEAD', 'origin/new'];
    await expectAll(
      'allow',
      starts.map((start) => `git fetch && git checkout ${start}`),
    );
  });

  test('a first push writes the config with push.autoSetupRemote', async () => {
    const { expectAll } = tracking.policyWith(canPush);
    await expectAll('ask', ['git push', 'git push origin']);
    await expectAll('allow', ['git push origin HEAD']);
    tracking.sh('git push -q');
    await expectAll('allow', ['git push']);
  });

  test('a new repository has no config to protect', () =>
    policyWith({ mode: 'auto' }).expectAll('allow', ['mkdir new && cd new && git init && git config user.name Me']));
});

describe('files that the sandbox locks', () => {
  const repo = createProject(
    { 'a.txt': '', 'private/plan.txt': '', '.githooks/pre-push': '' },
    `git branch -m main; git config core.hooksPath .githooks
     change() { git checkout -qb $1 main; echo x > $2; git commit -qam $1; }
     change plain a.txt; change secret private/plan.txt; change hook .githooks/pre-push; git checkout -q main`,
  );
  const moves = (branch) =>
    ['checkout', 'switch -c new', 'merge -m Merge', 'rebase', 'reset --hard', 'cherry-pick', '-C private revert'].map(
      (verb) => `git ${verb} ${branch}`,
    );

  test('rewriting a hook needs approval to run outside the sandbox', async () => {
    const { expectAll, bash, confine } = repo.policyWith({ allow: ['Bash'] });
    await expectAll('ask', [...moves('hook'), 'git checkout -']);
    await expectAll('allow', [...moves('secret'), 'git reset hook', 'git checkout hook -- a.txt', 'git checkout -b x']);
    expect((await bash('git checkout hook')).reasons.join()).toContain('rewrites .githooks/pre-push');
    expect(await confine('git checkout hook')).toEqual({ sandboxed: false });
    await repo.policyWith({ allow: ['Bash'], hasSandbox: false }).expectAll('allow', moves('hook'));
  }, 30_000);

  test('rewriting a hidden file needs approval to run outside the sandbox', async () => {
    const { expectAll } = repo.policyWith({ allow: ['Bash'], deny: ['Read(*plan.txt)'] });
    await expectAll('ask', moves('secret'));
    await expectAll('allow', moves('plain'));
  }, 30_000);
});
