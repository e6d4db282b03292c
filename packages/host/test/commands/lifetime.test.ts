import { describe, expect, setDefaultTimeout, test } from 'bun:test';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createWorkspace, until } from '@helve/testkit';
import { createTestHost, NEW_SESSION, SANDBOX_MODES, TEST_TIMEOUT_MS, uniqueSleep } from './support.ts';

setDefaultTimeout(TEST_TIMEOUT_MS);

const HOST_MODULE = JSON.stringify(`${import.meta.dir}/../../src/main.ts`);

/** A program that starts a job, never closes its host, and lives until its input ends. */
const program = (sandbox, command) => `
  import { createHost } from ${HOST_MODULE};
  const host = createHost({ workspace: '.', env: process.env, sandbox: '${sandbox}' });
  const confinement = { sandboxed: ${sandbox !== 'off'}, folders: [host.workspace], writable: true, hidden: [], network: false };
  const { jobs } = host.createScope().machineFor({ signal: new AbortController().signal, beforeCommand: async () => {}, authorizeCommand: async () => confinement });
  await jobs.start(${JSON.stringify(command)});
  console.log(host.tempDir);
  process.stdin.resume();`;

describe.each(SANDBOX_MODES)('with the sandbox %s', (sandbox) => {
  test.each([
    ['exits without closing the host', (child) => child.stdin.end()],
    ['is killed', (child) => child.kill('SIGKILL')],
  ])('no process or temporary file is left when the program %s', async (_, end) => {
    using space = createWorkspace();
    const job = uniqueSleep();
    space.write('main.ts', program(sandbox, `trap '' TERM; ${NEW_SESSION} ${job.command} & ${job.command}`));
    const child = spawn(process.execPath, ['main.ts'], {
      cwd: space.dir,
      env: space.env,
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const tempDir = String((await once(child.stdout, 'data'))[0]).trim();
    await until(() => job.count() === 2);
    end(child);
    await once(child, 'exit');
    await until(() => job.count() === 0 && !fs.existsSync(tempDir));
  });

  test('a command can print while it cleans up after the program is killed', async () => {
    using space = createWorkspace();
    space.write('hook', "trap 'echo restoring; touch restored' INT; touch started; sleep 99");
    space.write('main.ts', program(sandbox, 'bash hook'));
    const child = spawn(process.execPath, ['main.ts'], { cwd: space.dir, env: space.env });
    await until(() => space.exists('started'));
    child.kill('SIGKILL');
    await until(() => space.exists('restored'));
  });

  test('many commands, some at once, leak no descriptor or file', async () => {
    await using t = createTestHost({ sandbox });
    const round = () => Promise.all(Array.from({ length: 12 }, async (_, n) => (await t.sh(`echo ${n}`)).output));
    const countResources = () => fs.readdirSync('/dev/fd').length + fs.readdirSync(`${t.host.tempDir}/../pipes`).length;
    await round();
    const before = countResources();
    for (let n = 0; n < 6; n++) expect((await round()).join('')).toBe('0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n');
    expect(countResources()).toBeLessThan(before + 20);
  });

  test('closing ends a running command, removes read-only leftovers, and refuses new commands', async () => {
    await using t = createTestHost({ sandbox });
    const running = t.sh('mkdir -p $TMPDIR/a/b; chmod 500 $TMPDIR/a; touch started; sleep 99');
    await until(() => t.space.exists('started'));
    await t.host.close();
    expect((await running).ending).toEqual({ kind: 'abort' });
    expect(fs.existsSync(`${t.host.tempDir}/..`)).toBe(false);
    await expect(t.sh('true')).rejects.toThrow('closed');
  });

  test('two hosts add no process listeners, and closing one does not affect the other', async () => {
    const listeners = () => process.eventNames().map((name) => [name, process.listenerCount(name)]);
    const before = listeners();
    await using first = createTestHost({ sandbox });
    await using second = createTestHost({ sandbox });
    const job = uniqueSleep();
    await Promise.all([first.sh(`${job.command} &`), second.sh(`${job.command} &`)]);
    await until(() => job.count() === 2);
    expect(listeners()).toEqual(before);
    await first.host.close();
    expect(job.count()).toBe(1);
    expect((await second.sh('echo alive')).output).toBe('alive\n');
  });
});

test('the temporary folder is removed when a program exits without running a command or closing the host', async () => {
  using space = createWorkspace();
  const script = `import { createHost } from ${HOST_MODULE};
    const host = createHost({ workspace: '.', env: process.env, sandbox: 'off' });
    host.createScope().machineFor({});
    console.log(require('node:fs').realpathSync(host.tempDir));`;
  const child = spawn(process.execPath, ['-e', script], { cwd: space.dir, env: space.env });
  const tempDir = String((await once(child.stdout, 'data'))[0]).trim();
  expect(tempDir).toEndWith('/tmp');
  await until(() => !fs.existsSync(tempDir));
});
