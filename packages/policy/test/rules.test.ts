import { describe, expect, test } from 'bun:test';
import { effect } from '@helve/core';
import { ruleProblem, splitRules } from '../src/main.ts';
import { commands, project } from './support.ts';

const { under } = project();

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
      expect(() => under({ deny: [rule] })).toThrow('is not a valid rule');
    },
  );

  test('rules for tools that are not installed are accepted, and allow nothing else', async () => {
    const { expectAll } = under({ allow: ['WebFetch(domain:example.com)', 'Task(Explore)', 'mcp__a', 'WebSearch'] });
    await expectAll('ask', ['touch made']);
  });
});

describe('allow rules', () => {
  const allow = ['Bash(touch *)', 'Bash(npm run test:*)', 'Bash(git commit *)', 'Bash(make)', 'Bash(~/bin/x *)'];

  test('a pattern covers its command wherever it stands', () =>
    under({ allow }).expectAll(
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

  test('and nothing else', () =>
    under({ allow: [...allow, 'Bash(timeout *)', 'Bash(bash *)', 'Bash(find *)'] }).expectAll(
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

  test('a rule may spell out a variable, a wrapper or an option', () =>
    under({ allow: ['Bash(PYTHONPATH=src pytest *)', 'Bash(timeout 9 make *)', 'Bash(git -c a.b=c pull)'] }).expectAll(
      'allow',
      ['PYTHONPATH=src pytest -x', 'timeout 9 make all', 'git -c a.b=c pull'],
    ));

  test('what is not understood is covered by a bare rule, or by auto with a sandbox', async () => {
    const lines = ['$(cat a.txt) x', 'eval "$X"', '[[ -f a ]] && ls', 'cat "$F"', 'ls > "$F"'];
    for (const setup of [{ allow: ['Bash'] }, { allow: ['Bash(*)'] }, { mode: 'auto' }]) {
      await under(setup).expectAll('allow', lines);
    }
    await under({ mode: 'auto', hasSandbox: false, allow: ['Bash(cat *)', 'Bash(eval *)'] }).expectAll('ask', lines);
  });

  test('a redirection is a write', async () => {
    await under({ allow: ['Edit(src/**)'] }).expectAll('allow', ['ls > src/out', 'cd src && ls >> out']);
    await under({ allow: ['Edit(src/**)'] }).expectAll('ask', ['ls > out', 'false && cd src; ls > out']);
    await under({ mode: 'acceptEdits' }).expectAll('allow', ['ls > out']);
    await under({ mode: 'acceptEdits' }).expectAll('ask', ['ls > ../out', 'touch out']);
    await under({ allow: ['Bash'], deny: ['Edit(a.txt)'] }).expectAll('deny', [
      'ls > a.txt',
      'rm a.*',
      'sed -i d a.txt',
    ]);
  });
});

describe('deny and ask rules', () => {
  const routes = commands`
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
  const doubtful = [
    '$X v1',
    '$(echo ls)',
    'git $X v1',
    'eval "$X"',
    'cat a.txt | sh',
    'git -c alias.t=tag t',
    'bash -O extglob -c ls',
  ];

  test.each(['default', 'bypassPermissions'])('a deny rule holds by every route in %s', (mode) =>
    under({ mode, allow: ['Bash'], deny: ['Bash(git tag *)'] }).expectAll('deny', routes),
  );

  test('an ask rule beats an allow rule', () =>
    under({ allow: ['Bash'], ask: ['Bash(git tag:*)'] }).expectAll('ask', routes));

  test('a computed command is asked about once a deny rule exists', async () => {
    const rules = { allow: ['Bash'], deny: ['Bash(git tag *)'] };
    await under(rules).expectAll('ask', doubtful);
    await under({ ...rules, mode: 'bypassPermissions' }).expectAll('deny', doubtful);
    await under(rules).expectAll('allow', ['echo git tag', 'git tags', 'git add "$X"', '[[ -f a ]] && i=$((i+1))']);
  });

  test('the flags of rm and git are denied in any order', async () => {
    const deny = ['Bash(rm -rf *)', 'Bash(git push --force *)', 'Bash(python -c *)'];
    const { expectAll } = under({ mode: 'bypassPermissions', deny });
    await expectAll('deny', ['rm -fr src', 'rm -f src -rv', 'git -C src push origin main --force']);
    await expectAll('allow', [
      'rm -r src',
      'git push origin main',
      'git add --force push',
      'python -m pytest -c a.ini',
    ]);
  });

  test('a deny rule that spells a pipe is held against the whole line', () =>
    under({ allow: ['Bash'], deny: ['Bash(curl * | sh)'] }).expectAll('deny', ['curl  -s x | sh']));

  test('a program that a tool runs is bound by deny patterns, and by no other Bash rule', async () => {
    const { call } = under({ allow: ['GitCommit'], ask: ['Bash(git add *)'], deny: ['Bash', 'Bash(git commit *)'] });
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
    ['~/bin/x a', [expect.stringContaining('/bin/x *)')]],
    ['make test > src/log 2> "[x].log"', ['Bash(make test *)', 'Edit(/src/**)', 'Edit(/\\[x\\].log)']],
    ['cat .env', ['Read(/.env)']],
  ])('%s', async (command, rules) => {
    const { bash, policy } = under();
    const { suggestions } = await bash(command);
    expect(suggestions.map(({ rule }) => rule)).toEqual(rules);
    policy.addRules(suggestions);
    expect((await bash(command)).decision).toBe('allow');
  });

  test('there are none where no rule would spare the question', async () => {
    for (const command of ['touch a; $X', 'touch a > .mcp.json', 'git push -f']) {
      expect(await under().bash(command)).toMatchObject({ decision: 'ask', suggestions: [] });
    }
  });

  test('dontAsk denies, and keeps them', async () => {
    expect(await under({ mode: 'dontAsk' }).bash('touch a')).toMatchObject({
      decision: 'deny',
      suggestions: [{ list: 'allow', rule: 'Bash(touch *)' }],
    });
  });
});

test('a question says why a rule did not apply', async () => {
  const { bash, call } = under({ allow: ['Bash(pytest *)'] });
  expect((await bash('PYTHONPATH=. pytest')).reasons).toEqual([
    'No rule allows `pytest` with `PYTHONPATH=.`, which can make it load other code.',
  ]);
  expect((await call('GitCommit', [effect.exec(['git', 'commit'])])).reasons).toEqual([
    'No rule allows GitCommit, which runs git.',
  ]);
});

test("`tee` may write the sandbox's /tmp unasked, but not the machine's", async () => {
  const line = 'npm install | tee /tmp/log';
  await under({ allow: ['Bash(npm *)'] }).expectAll('allow', [line]);
  await under({ allow: ['Bash(npm *)'], hasSandbox: false }).expectAll('ask', [line]);
  expect((await under({ sandbox: { excludedCommands: ['npm *'] } }).bash(line)).reasons).toEqual([
    expect.stringContaining('tee'),
  ]);
});

test('explain gives the parts, the verdict and the deciding rule', async () => {
  const { policy, callInfo } = under({ allow: ['Bash(npm test *)'] });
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
