import { describe, expect, test } from 'bun:test';
import { effect } from '@helve/core';
import { ruleProblem, splitRules } from '../src/main.ts';
import { commands, createProject } from './support.ts';

const { policyWith } = createProject();

describe('syntax', () => {
  test('rules are split at commas and spaces outside parentheses', () => {
    expect(splitRules('Read, Bash(git log --format=%h,%s *) Edit(src/(a)/**),,')).toEqual([
      'Read',
      'Bash(git log --format=%h,%s *)',
      'Edit(src/(a)/**)',
    ]);
  });

  test.each(['', 'Bash(', 'Bash()', 'Bash(ls) x', 'bash(rm *)', 'Bash (ls)', 'Read(!a)', 'Bash(:*)'])(
    '%p is refused with advice',
    (rule) => {
      expect(ruleProblem(rule)).toContain('is not a valid rule');
      expect(() => policyWith({ deny: [rule] })).toThrow('is not a valid rule');
    },
  );

  test('rules for tools that are not installed are accepted, and allow nothing else', async () => {
    const { expectAll } = policyWith({
      allow: ['WebFetch(domain:example.com)', 'Task(Explore)', 'mcp__a', 'WebSearch'],
    });
    await expectAll('ask', ['touch made']);
  });
});

describe('allow rules', () => {
  const allow = ['Bash(touch *)', 'Bash(npm run test:*)', 'Bash(git commit *)', 'Bash(make)', 'Bash(~/bin/x *)'];

  test('a pattern allows its command anywhere in a line', () =>
    policyWith({ allow }).expectAll(
      'allow',
      commands`
        touch
        touch 'd && e' "$(date)"
        CI=1 FOO=bar timeout 5 nice -n 1 touch a 2>/dev/null
        env NODE_ENV=test /usr/bin/touch a
        cd src && npm  run "test" -- -x 2>&1 | tail -20
        NODE_OPTIONS=--max-old-space-size=4096 npm run test
        DB_PATH=a.db GOFLAGS=-mod=mod make 2>&1 | tee /tmp/make.log
        git -c commit.gpgsign=false commit
        bash -c 'touch a; make'
        ls | xargs touch
        find . -name '*.js' -exec touch {} +
        git -C src commit -m "$(cat <<'END'⏎Fix it (really)⏎⏎Don't use ´rm -rf /´ or -n.⏎END⏎)"
        ~/bin/x a
        touch a > "$TMPDIR/log"
      `,
    ));

  test('a pattern allows no other command', () =>
    policyWith({ allow: [...allow, 'Bash(timeout *)', 'Bash(bash *)', 'Bash(find *)'] }).expectAll(
      'ask',
      commands`
        touchy
        ./touch a
        npm run tests
        npm 'run test'
        make install
        touch a && rm b
        touch "$(rm b)"
        touch a > made
        NODE_OPTIONS='-r ./x' npm run test
        env LD_PRELOAD=x touch a
        export PYTHONPATH=x; touch a
        MY_TOOL_CONFIG=x touch a
        git -c core.editor=x commit
        timeout 5 rm a
        bash -c 'rm a'
        find . -exec rm {} +
        sudo touch a
        $(echo touch) a
        touch a; (( x ))
      `,
    ));

  test('a rule may include a variable, a wrapper or an option', () =>
    policyWith({
      allow: ['Bash(PYTHONPATH=src pytest *)', 'Bash(timeout 9 make *)', 'Bash(git -c a.b=c pull)'],
    }).expectAll('allow', ['PYTHONPATH=src pytest -x', 'timeout 9 make all', 'git -c a.b=c pull']));

  test('text that cannot be analysed is allowed by a plain Bash rule, or by auto with a sandbox', async () => {
    const lines = ['$(cat a.txt) x', 'eval "$X"', '[[ -f a ]] && ls', 'cat "$F"', 'ls > "$F"'];
    for (const setup of [{ allow: ['Bash'] }, { allow: ['Bash(*)'] }, { mode: 'auto' }]) {
      await policyWith(setup).expectAll('allow', lines);
    }
    await policyWith({ mode: 'auto', hasSandbox: false, allow: ['Bash(cat *)', 'Bash(eval *)'] }).expectAll(
      'ask',
      lines,
    );
  });

  test('a redirection is a write', async () => {
    await policyWith({ allow: ['Edit(src/**)'] }).expectAll('allow', ['ls > src/out', 'cd src && ls >> out']);
    await policyWith({ allow: ['Edit(src/**)'] }).expectAll('ask', ['ls > out', 'false && cd src; ls > out']);
    await policyWith({ mode: 'acceptEdits' }).expectAll('allow', ['ls > out']);
    await policyWith({ mode: 'acceptEdits' }).expectAll('ask', ['ls > ../out', 'touch out']);
    await policyWith({ allow: ['Bash'], deny: ['Edit(a.txt)'] }).expectAll('deny', [
      'ls > a.txt',
      'rm a.*',
      'sed -i d a.txt',
    ]);
  });
});

describe('deny and ask rules', () => {
  const variants = commands`
    git tag
    ls; (cd src && git tag v1) | cat
    CI=1 /usr/local/bin/git -C src -c a=b --no-pager tag v1
    \git "t"ag v1
    git {tag,v1}
    git $'\x74ag' v1
    env -i timeout 1 nohup command git tag v1
    sudo -u me git tag v1
    env - git tag v1
    sh -c "eval 'git tag v1'"
    echo 'git tag v1' | bash
    bash <<END⏎git tag v1⏎END
    echo v1 | xargs git tag
    find . -exec git tag {} \;
    f() { git tag v1; }
    for c in log tag; do git $c; done
    x=git; $x tag v1
    git rebase -x 'git tag v1' main
    echo $(( $(git tag v1) ))
    exit; git tag v1
    git tag v1; $X "
  `;
  const uncheckable = [
    '$X v1',
    '$(echo ls)',
    'git $X v1',
    'eval "$X"',
    'cat a.txt | sh',
    'git -c alias.t=tag t',
    'bash -O extglob -c ls',
  ];

  test.each(['default', 'bypassPermissions'])('a deny rule matches every way of running the command in %s', (mode) =>
    policyWith({ mode, allow: ['Bash'], deny: ['Bash(git tag *)'] }).expectAll('deny', variants),
  );

  test('an ask rule beats an allow rule', () =>
    policyWith({ allow: ['Bash'], ask: ['Bash(git tag:*)'] }).expectAll('ask', variants));

  test('a computed command is asked about once a deny rule exists', async () => {
    const rules = { allow: ['Bash'], deny: ['Bash(git tag *)'] };
    await policyWith(rules).expectAll('ask', uncheckable);
    await policyWith({ ...rules, mode: 'bypassPermissions' }).expectAll('deny', uncheckable);
    await policyWith(rules).expectAll('allow', [
      'echo git tag',
      'git tags',
      'git add "$X"',
      '[[ -f a ]] && i=$((i+1))',
    ]);
  });

  test('the flags of rm and git are denied in any order', async () => {
    const deny = ['Bash(rm -rf *)', 'Bash(git push --force *)', 'Bash(python -c *)'];
    const { expectAll } = policyWith({ mode: 'bypassPermissions', deny });
    await expectAll('deny', ['rm -fr src', 'rm -f src -rv', 'git -C src push origin main --force']);
    await expectAll('allow', [
      'rm -r src',
      'git push origin main',
      'git add --force push',
      'python -m pytest -c a.ini',
    ]);
  });

  test('a deny rule that contains a pipe is matched against the whole line', () =>
    policyWith({ allow: ['Bash'], deny: ['Bash(curl * | sh)'] }).expectAll('deny', ['curl  -s x | sh']));

  test('a program that a tool runs is restricted by deny patterns, and by no other Bash rule', async () => {
    const { call } = policyWith({
      allow: ['GitCommit'],
      ask: ['Bash(git add *)'],
      deny: ['Bash', 'Bash(git commit *)'],
    });
    expect((await call('GitCommit', [effect.exec(['git', 'add', '$(x)'])])).decision).toBe('allow');
    const denied = await call('GitCommit', [effect.exec(['git', '-c', 'a=b', '--literal-pathspecs', 'commit', '-F-'])]);
    expect(denied).toMatchObject({ decision: 'deny', reasons: [expect.stringContaining('Bash(git commit *)')] });
  });
});

describe('suggestions', () => {
  test.each([
    ['touch a', ['Bash(touch *)']],
    ['CI=1 timeout 9 npm run build -- -x | tail', ['Bash(npm run build *)']],
    ['git -C src add . && git commit -m "$(date)"', ['Bash(git add *)', 'Bash(git commit *)']],
    ['python3 -m pytest -x', ['Bash(python3 -m pytest *)']],
    [`node -e 'a("*")'`, [`Bash(node -e 'a("*")')`]],
    ['uv run python tools/gen.py -v', ['Bash(uv run python tools/gen.py *)']],
    ['uv run python -c 1', ['Bash(uv run python -c 1)']],
    ['npm run watch', ['Bash(npm run watch)']],
    ['rg --pre ./x a', ['Bash(rg --pre ./x a)']],
    ['psql -c x', ['Bash(psql -c x)']],
    ['rm -rf dist', ['Bash(rm -rf dist)']],
    ['PYTHONPATH=src pytest', ['Bash(PYTHONPATH=src pytest *)']],
    ['git -c a.b=c pull', ['Bash(git -c a.b=c pull *)']],
    ['~/bin/x a', [expect.stringContaining('/bin/x a)')]],
    ['docker volume ls -q', ['Bash(docker volume ls *)']],
    ['aws ec2 describe-instances --region x', ['Bash(aws ec2 describe-instances *)']],
    ['aws --profile test s3 ls', ['Bash(aws --profile test s3 ls)']],
    ['az pipelines build list', ['Bash(az pipelines build list *)']],
    ['docker exec test cat a', ['Bash(docker exec test cat a)']],
    ['flyctl releases', ['Bash(flyctl releases)']],
    ['npx prisma --version', ['Bash(npx prisma --version)']],
    ['pnpm exec vitest run a', ['Bash(pnpm exec vitest *)']],
    ['python manage.py showmigrations', ['Bash(python manage.py showmigrations)']],
    ['npm run db seed', ['Bash(npm run db seed)']],
    ['make test > src/log 2> "[x].log"', ['Bash(make test)', 'Edit(/src/**)', 'Edit(/\\[x\\].log)']],
    ['cat .env', ['Read(/.env)']],
  ])('%s', async (command, rules) => {
    const { bash, policy } = policyWith();
    const { suggestions } = await bash(command);
    expect(suggestions.map(({ rule }) => rule)).toEqual(rules);
    policy.addRules(suggestions);
    expect((await bash(command)).decision).toBe('allow');
  });

  test('nothing is suggested when no rule would allow the whole call', async () => {
    for (const command of ['touch a; $X', 'touch a > .mcp.json', 'git push -f']) {
      expect(await policyWith().bash(command)).toMatchObject({ decision: 'ask', suggestions: [] });
    }
  });

  test('dontAsk denies the call, and still suggests rules', async () => {
    expect(await policyWith({ mode: 'dontAsk' }).bash('touch a')).toMatchObject({
      decision: 'deny',
      suggestions: [{ list: 'allow', rule: 'Bash(touch *)' }],
    });
  });
});

test('the reason says why a rule did not apply', async () => {
  const { bash, call } = policyWith({ allow: ['Bash(pytest *)'] });
  expect((await bash('PYTHONPATH=. pytest')).reasons).toEqual([
    '`pytest` can load other code through `PYTHONPATH=.`, so a rule must include that variable.',
  ]);
  expect((await call('GitCommit', [effect.exec(['git', 'commit'])])).reasons).toEqual([
    'GitCommit can change the project, and this mode asks before changes.',
  ]);
});

test('a reason is given once', async () => {
  const { bash } = policyWith();
  expect((await bash('npm ci && npm test; npm test; make')).reasons).toEqual([
    '`npm ci`, `npm test` and `make` may change files, and this mode asks before changes.',
  ]);
  expect((await bash('git commit --no-verify')).reasons).toEqual([expect.stringContaining('hooks')]);
});

test('a verdict says whether auto mode would have allowed the call', async () => {
  const [asking, auto] = [policyWith({ ask: ['Bash(make *)'] }), policyWith({ ask: ['Bash(make *)'], mode: 'auto' })];
  const lines = ['npm test > log', '$X', 'make', 'npm test; cat .env', 'npm test; gh pr list', 'touch a > ../b'];
  for (const line of lines)
    expect([line, (await asking.bash(line)).allowedInAuto]).toEqual([
      line,
      (await auto.bash(line)).decision === 'allow',
    ]);
  expect((await asking.write('a.txt')).allowedInAuto).toBe(true);
  expect((await asking.write('.mcp.json')).allowedInAuto).toBe(false);
  expect((await policyWith({ hasSandbox: false }).write('a.txt')).allowedInAuto).toBe(false);
});

test("`tee` may write the sandbox's /tmp without approval, but not the machine's", async () => {
  const line = 'npm install | tee /tmp/log';
  await policyWith({ allow: ['Bash(npm *)'] }).expectAll('allow', [line]);
  await policyWith({ allow: ['Bash(npm *)'], hasSandbox: false }).expectAll('ask', [line]);
  expect((await policyWith({ sandbox: { excludedCommands: ['npm *'] } }).bash(line)).reasons).toEqual([
    expect.stringContaining('tee'),
  ]);
});

test('explain gives the parts, the verdict and the deciding rule', async () => {
  const { policy, callInfo } = policyWith({ allow: ['Bash(npm test *)'] });
  expect(await policy.explain('npm test | tail -3 > log', callInfo)).toBe(
    [
      'Verdict: ask (mode default)',
      '  allow  `npm test`',
      '         The rule Bash(npm test *) allows `npm test`.',
      '  allow  `tail -3`',
      '         `tail -3` only reads.',
      '  ask    `> log`',
      '         This changes log.',
      'It would run in the sandbox.',
      'To allow it, add Edit(/log) to permissions.allow.',
    ].join('\n'),
  );
});
