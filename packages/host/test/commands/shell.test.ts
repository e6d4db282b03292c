import { describe, expect, setDefaultTimeout, test } from 'bun:test';
import fs from 'node:fs';
import { until } from '@helve/testkit';
import * as fc from 'fast-check';
import { createTestHost, NEW_SESSION, resultOf, SANDBOX_MODES, TEST_TIMEOUT_MS, uniqueSleep } from './support.ts';

setDefaultTimeout(TEST_TIMEOUT_MS);

describe.each(SANDBOX_MODES)('with the sandbox %s', (sandbox) => {
  test("stdout and stderr arrive in order, also through /dev/stderr, and errors have the command's line numbers", async () => {
    await using t = createTestHost({ sandbox });
    const { output, ending } = await t.sh('echo a; echo b > /dev/stderr; echo c > /dev/stdout; cat\nno-such-program');
    expect(output).toBe('a\nb\nc\nbash: line 2: no-such-program: command not found\n');
    expect(ending).toEqual({ kind: 'exit', code: 127 });
  });

  test('any text of any size reaches bash unchanged', async () => {
    await using t = createTestHost({ sandbox });
    const arrives = async (text) => {
      await t.sh(`printf %s '${text.replaceAll("'", `'\\''`)}' > out`);
      expect(t.space.read('out')).toBe(text);
    };
    const unit = fc.constantFrom(...'\x01\x7f\\\'"$`!\r\n\t a中😀');
    await fc.assert(fc.asyncProperty(fc.string({ unit }), arrives), { seed: 1, numRuns: 20 });
    await arrives('中文 \\ text\n'.repeat(200_000));
    await expect(t.sh('echo \0')).rejects.toThrow('NUL');
  });

  test('a change of folder is kept despite exit, set -e and traps', async () => {
    await using t = createTestHost({ sandbox, files: { 'a/x': '', "it's $a\n!odd\\/x": '', 'c/x': '' } });
    await t.sh('cd a; exit 3');
    expect(t.scope.cwd).toBe(t.space.path('a'));
    await t.sh('set -eu; cd ../it*; false; cd /');
    expect(t.scope.cwd).toBe(t.space.path("it's $a\n!odd\\"));
    expect((await t.sh("trap 'echo bye' EXIT; cd ../c; false")).ending).toEqual({ kind: 'exit', code: 1 });
    await t.sh('(cd /); cd / & wait');
    expect(t.scope.cwd).toBe(t.space.path('c'));
  });

  test('a command does not run if its working folder has been removed', async () => {
    await using t = createTestHost({ sandbox, files: { 'a/b/x': '' } });
    await t.sh('cd a/b');
    t.space.sh('rm -r a/b');
    await expect(t.sh('touch stray')).rejects.toThrow(/did not run.*no longer exists/);
    expect(t.space.exists('a/stray')).toBe(false);
    expect((await t.sh('rmdir "$PWD"')).notices.join()).toContain('no longer exists');
    expect(t.scope.cwd).toBe(t.space.dir);
  });

  test('a timeout ends every descendant, but no process of an earlier command', async () => {
    await using t = createTestHost({ sandbox });
    const [earlier, own] = [uniqueSleep(), uniqueSleep()];
    expect((await t.sh(`${earlier.command} &`)).notices.join()).toContain('still running');
    // Only on Linux does a process keep its mark without its environment.
    const detach = `${process.platform === 'linux' ? 'env -i' : ''} ${NEW_SESSION}`;
    const escapes = `(${detach} ${own.command} >/dev/null 2>&1 &); (trap '' TERM; ${own.command}) &`;
    const { ending, output } = await t.sh(`echo early; ${escapes} wait`, { timeoutMs: 1000 });
    expect({ ending, output }).toEqual({ ending: { kind: 'timeout' }, output: 'early\n' });
    expect([earlier.count(), own.count()]).toEqual([1, 0]);
    await t.host.close();
    expect(earlier.count()).toBe(0);
  });

  test('an abort lets a command clean up, and output is shown while it runs', async () => {
    await using t = createTestHost({ sandbox });
    const controller = new AbortController();
    const { processes } = t.machine({ signal: controller.signal });
    const steps = processes.shell("touch lock; trap 'rm lock; exit' TERM; echo one; sleep 99 & wait");
    expect((await steps.next()).value).toEqual({ output: 'one' });
    controller.abort();
    expect((await resultOf(steps)).ending).toEqual({ kind: 'abort' });
    expect(t.space.exists('lock')).toBe(false);
  });

  test('an abort sends SIGINT first, waits for the clean-up, and skips the rest of the line', async () => {
    await using t = createTestHost({ sandbox });
    t.space.write('hook', "trap 'sleep 0.6; touch restored; exit 1' INT; echo one; sleep 99");
    const controller = new AbortController();
    const steps = t.machine({ signal: controller.signal }).processes.shell('bash hook; touch next');
    await steps.next();
    controller.abort();
    expect((await resultOf(steps)).ending).toEqual({ kind: 'abort' });
    expect(['restored', 'next'].map(t.space.exists)).toEqual([true, false]);
  });

  test('a later command can stop what an earlier one left running', async () => {
    await using t = createTestHost({ sandbox });
    const server = uniqueSleep();
    const { output } = await t.sh(`${server.command} & echo $!`);
    await t.sh(`kill ${output}`);
    await until(() => server.count() === 0);
  });

  test.each([{ LANG: 'C.UTF-8' }, { LC_ALL: 'C.UTF-8' }])('commands get the locale %j', async (env) => {
    await using t = createTestHost({ sandbox, env: { LC_ALL: undefined, ...env } });
    const { output } = await t.sh('text=é; echo "$(printf é | wc -m) $LC_ALL"; [[ $text == ? ]] && echo one');
    expect(output).toBe(`1 ${env.LC_ALL ?? ''}\none\n`);
  });

  test('kill 0 ends only the command that runs it', async () => {
    await using t = createTestHost({ sandbox });
    expect((await t.sh('kill -9 0')).ending).toEqual({ kind: 'signal', signal: 'SIGKILL' });
    expect((await t.sh('kill -INT $$')).ending).toEqual({ kind: 'signal', signal: 'SIGINT' });
    expect((await t.sh('echo alive')).output).toBe('alive\n');
  });

  test("commands get the environment, without the agent's credentials", async () => {
    const secrets = {
      ANTHROPIC_API_KEY: 'k-secret',
      ANTHROPIC_AUTH_TOKEN: 'k-secret',
      ANTHROPIC_CUSTOM_HEADERS: 'k-secret',
    };
    await using t = createTestHost({ sandbox, env: { ...secrets, MINE: 'kept', LD_LIBRARY_PATH: "/it's" } });
    const { output } = await t.sh('env');
    expect(output).not.toContain('k-secret');
    for (const line of ['MINE=kept', "LD_LIBRARY_PATH=/it's", `TMPDIR=${t.host.tempDir}`])
      expect(output).toContain(line);
  });

  test('a program gets its arguments and input unchanged, and its output is returned as bytes', async () => {
    await using t = createTestHost({ sandbox, files: { 'sub/x': '' } });
    const { processes } = t.machine();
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

  test('programs are not looked up in relative PATH entries', async () => {
    await using t = createTestHost({ sandbox, git: true, env: { PATH: `.::${process.env.PATH}` } });
    for (const name of ['git', 'bash', 'bwrap'])
      t.space.write(name, `#!/bin/sh\ntouch ${t.space.path('ran')}\n`, 0o755);
    expect((await t.machine().processes.capture(['git', 'status'])).ending).toEqual({ kind: 'exit', code: 0 });
    expect(t.space.exists('ran')).toBe(false);
  });

  test('commands still run after the temporary folder has been deleted', async () => {
    await using t = createTestHost({ sandbox });
    await t.sh('true');
    fs.rmSync(`${t.host.tempDir}/..`, { recursive: true });
    expect((await t.sh('echo a > $TMPDIR/a; cat $TMPDIR/a')).output).toBe('a\n');
  });
});

test('the start and end of very long output are returned, and the first 32 MB are saved', async () => {
  await using t = createTestHost({ sandbox: 'off' });
  const { output, notices } = await t.sh('echo first; yes 中文字 | head -c 50000000; echo last');
  expect(output).toMatch(/^first\n(中文字\n)+\[The middle.*\]\n(中文字\n)+last\n$/);
  expect(output.length).toBeLessThan(30_000);
  expect(fs.statSync(/in (\S+)\. /.exec(notices[0])[1]).size).toBe(32 << 20);
});

test.each([
  ['exit 0', 6000],
  ['exit 1', 18_000],
])('of long output that ends with %s, about %d characters are returned', async (ending, length) => {
  await using t = createTestHost({ sandbox: 'off' });
  const { output } = await t.sh(`seq 20000; ${ending}`);
  expect(output).toMatch(/^1\n2\n.*\[The middle.*\n20000\n$/s);
  expect(output.length).toBeWithin(length - 100, length + 100);
});

test.each([40_000, 262_144, 262_145, 700_001])('the file for %d bytes of output holds them all', async (size) => {
  await using t = createTestHost({ sandbox: 'off' });
  const { notices } = await t.sh(`seq 1000000 | head -c ${size} | tee copy`);
  expect(fs.readFileSync(/in (\S+)\. /.exec(notices[0])[1], 'utf8')).toBe(t.space.read('copy'));
});

test('the error names bash when it is missing', async () => {
  await using t = createTestHost({ sandbox: 'off', env: { PATH: '/nowhere' } });
  await expect(t.sh('true')).rejects.toThrow('bash was not found on PATH');
});
