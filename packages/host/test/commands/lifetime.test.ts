import { describe, expect, setDefaultTimeout, test } from 'bun:test';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createWorkspace, until } from '@helve/testkit';
import { rig, SANDBOX_MODES, SLOW, sleeper } from './support.ts';

setDefaultTimeout(SLOW);

/** A program that starts a job, never closes its host, and lives until its input ends. */
const program = (sandbox, command) => `
  import { createHost } from ${JSON.stringify(`${import.meta.dir}/../../src/main.ts`)};
  const host = createHost({ workspace: '.', env: process.env, sandbox: '${sandbox}' });
  const confinement = { sandboxed: ${sandbox !== 'off'}, folders: [host.workspace], writable: true, hidden: [], network: false };
  const { jobs } = host.createScope().machineFor({ signal: new AbortController().signal, beforeCommand: async () => {}, authorizeCommand: async () => confinement });
  await jobs.start(${JSON.stringify(command)});
  console.log(host.tempDir);
  process.stdin.resume();`;

describe.each(SANDBOX_MODES)('with the sandbox %s', (sandbox) => {
  test.each([
    ['runs out of work', (child) => child.stdin.end()],
    ['is killed', (child) => child.kill('SIGKILL')],
  ])('nothing is left when the program %s', async (_, end) => {
    using space = createWorkspace();
    const job = sleeper();
    space.write('main.ts', program(sandbox, `trap '' TERM; setsid ${job.command} & ${job.command}`));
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
    await using r = rig({ sandbox });
    const round = () => Promise.all(Array.from({ length: 12 }, async (_, n) => (await r.sh(`echo ${n}`)).output));
    const held = () => fs.readdirSync('/dev/fd').length + fs.readdirSync(`${r.host.tempDir}/../pipes`).length;
    await round();
    const before = held();
    for (let n = 0; n < 6; n++) expect((await round()).join('')).toBe('0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n');
    expect(held()).toBeLessThan(before + 20);
  });

  test('closing ends a running command, removes read-only leftovers, and refuses more', async () => {
    await using r = rig({ sandbox });
    const running = r.sh('mkdir -p $TMPDIR/a/b; chmod 500 $TMPDIR/a; touch started; sleep 99');
    await until(() => r.space.exists('started'));
    await r.host.close();
    expect((await running).ending).toEqual({ kind: 'abort' });
    expect(fs.existsSync(`${r.host.tempDir}/..`)).toBe(false);
    await expect(r.sh('true')).rejects.toThrow('closed');
  });
});
