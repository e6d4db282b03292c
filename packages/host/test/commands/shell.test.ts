import { describe, expect, setDefaultTimeout, test } from 'bun:test';
import fs from 'node:fs';
import { until } from '@helve/testkit';
import * as fc from 'fast-check';
import { finish, rig, SANDBOX_MODES, SLOW, sleeper } from './support.ts';

setDefaultTimeout(SLOW);

describe.each(SANDBOX_MODES)('with the sandbox %s', (sandbox) => {
  test('both streams come in order, through /dev/stderr too, with the lines of the command in errors', async () => {
    await using r = rig({ sandbox });
    const { output, ending } = await r.sh('echo a; echo b > /dev/stderr; echo c > /dev/stdout; cat\nno-such-program');
    expect(output).toBe('a\nb\nc\nbash: line 2: no-such-program: command not found\n');
    expect(ending).toEqual({ kind: 'exit', code: 127 });
  });

  test('any text of any size reaches bash unchanged', async () => {
    await using r = rig({ sandbox });
    const arrives = async (text) => {
      await r.sh(`printf %s '${text.replaceAll("'", `'\\''`)}' > out`);
      expect(r.space.read('out')).toBe(text);
    };
    const unit = fc.constantFrom(...'\x01\x7f\\\'"$`!\r\n\t a中😀');
    await fc.assert(fc.asyncProperty(fc.string({ unit }), arrives), { seed: 1, numRuns: 20 });
    await arrives('中文 \\ text\n'.repeat(200_000));
    await expect(r.sh('echo \0')).rejects.toThrow('NUL');
  });

  test('the folder lasts through exit, set -e and traps', async () => {
    await using r = rig({ sandbox, files: { 'a/x': '', "it's $a\n!odd\\/x": '', 'c/x': '' } });
    await r.sh('cd a; exit 3');
    expect(r.scope.cwd).toBe(r.space.path('a'));
    await r.sh('set -eu; cd ../it*; false; cd /');
    expect(r.scope.cwd).toBe(r.space.path("it's $a\n!odd\\"));
    expect((await r.sh("trap 'echo bye' EXIT; cd ../c; false")).ending).toEqual({ kind: 'exit', code: 1 });
    await r.sh('(cd /); cd / & wait');
    expect(r.scope.cwd).toBe(r.space.path('c'));
  });

  test('a command meant for a vanished folder runs nowhere else', async () => {
    await using r = rig({ sandbox, files: { 'a/b/x': '' } });
    await r.sh('cd a/b');
    r.space.sh('rm -r a/b');
    await expect(r.sh('touch stray')).rejects.toThrow(/did not run.*no longer exists/);
    expect(r.space.exists('a/stray')).toBe(false);
    expect((await r.sh('rmdir "$PWD"')).notices.join()).toContain('no longer exists');
    expect(r.scope.cwd).toBe(r.space.dir);
  });

  test('a timeout ends every descendant, and nothing of an earlier command', async () => {
    await using r = rig({ sandbox });
    const [earlier, own] = [sleeper(), sleeper()];
    expect((await r.sh(`${earlier.command} &`)).notices.join()).toContain('still running');
    const escapes = `(env -i setsid ${own.command} >/dev/null 2>&1 &); (trap '' TERM; ${own.command}) &`;
    const { ending, output } = await r.sh(`echo early; ${escapes} wait`, { timeoutMs: 1000 });
    expect({ ending, output }).toEqual({ ending: { kind: 'timeout' }, output: 'early\n' });
    expect([earlier.count(), own.count()]).toEqual([1, 0]);
    await r.host.close();
    expect(earlier.count()).toBe(0);
  });

  test('an abort lets a command clean up, and output is shown while it runs', async () => {
    await using r = rig({ sandbox });
    const controller = new AbortController();
    const { processes } = r.machine({ signal: controller.signal });
    const steps = processes.shell("touch lock; trap 'rm lock; exit' TERM; echo one; sleep 99 & wait");
    expect((await steps.next()).value).toEqual({ output: 'one' });
    controller.abort();
    expect((await finish(steps)).ending).toEqual({ kind: 'abort' });
    expect(r.space.exists('lock')).toBe(false);
  });

  test('an abort interrupts first, waits for the clean-up, and runs no more of the line', async () => {
    await using r = rig({ sandbox });
    r.space.write('hook', "trap 'sleep 0.6; touch restored; exit 1' INT; echo one; sleep 99");
    const controller = new AbortController();
    const steps = r.machine({ signal: controller.signal }).processes.shell('bash hook; touch next');
    await steps.next();
    controller.abort();
    expect((await finish(steps)).ending).toEqual({ kind: 'abort' });
    expect(['restored', 'next'].map(r.space.exists)).toEqual([true, false]);
  });

  test('a later command can stop what an earlier one left running', async () => {
    await using r = rig({ sandbox });
    const server = sleeper();
    const { output } = await r.sh(`${server.command} & echo $!`);
    await r.sh(`kill ${output}`);
    await until(() => server.count() === 0);
  });

  test.each([{ LANG: 'C.UTF-8' }, { LC_ALL: 'C.UTF-8' }])('commands get the locale %j', async (env) => {
    await using r = rig({ sandbox, env: { LC_ALL: undefined, ...env } });
    const { output } = await r.sh('text=é; echo "$(printf é | wc -m) $LC_ALL"; [[ $text == ? ]] && echo one');
    expect(output).toBe(`1 ${env.LC_ALL ?? ''}\none\n`);
  });

  test('kill 0 costs only that command', async () => {
    await using r = rig({ sandbox });
    expect((await r.sh('kill -9 0')).ending).toEqual({ kind: 'signal', signal: 'SIGKILL' });
    expect((await r.sh('kill -INT $$')).ending).toEqual({ kind: 'signal', signal: 'SIGINT' });
    expect((await r.sh('echo alive')).output).toBe('alive\n');
  });

  test("commands get the environment, less the agent's credentials", async () => {
    const secrets = {
      ANTHROPIC_API_KEY: 'k-secret',
      ANTHROPIC_AUTH_TOKEN: 'k-secret',
      ANTHROPIC_CUSTOM_HEADERS: 'k-secret',
    };
    await using r = rig({ sandbox, env: { ...secrets, MINE: 'kept', LD_LIBRARY_PATH: "/it's" } });
    const { output } = await r.sh('env');
    expect(output).not.toContain('k-secret');
    for (const line of ['MINE=kept', "LD_LIBRARY_PATH=/it's", `TMPDIR=${r.host.tempDir}`])
      expect(output).toContain(line);
  });

  test('a program gets its arguments and input as they are, and gives its bytes', async () => {
    await using r = rig({ sandbox, files: { 'sub/x': '' } });
    const { processes } = r.machine();
    const input = new Uint8Array(3_000_000).map((_, index) => index % 251);
    expect(Buffer.compare((await processes.capture(['cat'], { input })).stdout, input)).toBe(0);
    const argv = ['sh', '-c', 'echo "$1 $A $(basename $PWD)" >&2; exit 4', '-', '$(x) *'];
    expect(await processes.capture(argv, { cwd: 'sub', env: { A: 'b' }, input })).toMatchObject({
      ending: { kind: 'exit', code: 4 },
      stderr: '$(x) * b sub\n',
    });
    await expect(processes.capture(['yes'], { maxBytes: 1000 })).rejects.toThrow('more than 1000 bytes');
    await expect(processes.capture(['no-such-git'])).rejects.toThrow('no-such-git was not found on PATH');
    await expect(processes.capture(['true', 'x'.repeat(3_000_000)])).rejects.toThrow('too long');
  });

  test('a relative PATH entry supplies no program', async () => {
    await using r = rig({ sandbox, git: true, env: { PATH: `.::${process.env.PATH}` } });
    for (const name of ['git', 'bash', 'bwrap'])
      r.space.write(name, `#!/bin/sh\ntouch ${r.space.path('ran')}\n`, 0o755);
    expect((await r.machine().processes.capture(['git', 'status'])).ending).toEqual({ kind: 'exit', code: 0 });
    expect(r.space.exists('ran')).toBe(false);
  });

  test('it recovers when its temporary folder is cleaned away', async () => {
    await using r = rig({ sandbox });
    await r.sh('true');
    fs.rmSync(`${r.host.tempDir}/..`, { recursive: true });
    expect((await r.sh('echo a > $TMPDIR/a; cat $TMPDIR/a')).output).toBe('a\n');
  });
});

test('a flood keeps its two ends, and its start is saved', async () => {
  await using r = rig({ sandbox: 'off' });
  const { output, notices } = await r.sh('echo first; yes 中文字 | head -c 50000000; echo last');
  expect(output).toMatch(/^first\n(中文字\n)+\[The middle.*\]\n(中文字\n)+last\n$/);
  expect(output.length).toBeLessThan(30_000);
  expect(fs.statSync(/in (\S+)\. /.exec(notices[0])[1]).size).toBe(32 << 20);
});

test.each([40_000, 262_144, 262_145, 700_001])('the file for %d bytes of output holds them all', async (size) => {
  await using r = rig({ sandbox: 'off' });
  const { notices } = await r.sh(`seq 1000000 | head -c ${size} | tee copy`);
  expect(fs.readFileSync(/in (\S+)\. /.exec(notices[0])[1], 'utf8')).toBe(r.space.read('copy'));
});

test('a missing bash is named', async () => {
  await using r = rig({ sandbox: 'off', env: { PATH: '/nowhere' } });
  await expect(r.sh('true')).rejects.toThrow('bash was not found on PATH');
});
