import { expect, setDefaultTimeout } from 'bun:test';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { until } from '@helve/testkit';
import { createTestHost, TEST_TIMEOUT_MS, linuxSandboxTest as test, uniqueSleep } from './support.ts';

setDefaultTimeout(TEST_TIMEOUT_MS);

const OK = { kind: 'exit', code: 0 };
const script = (code) => `BUN_BE_BUN=1 ${process.execPath} -e "${code}"`;
const connect = (to) =>
  script(
    `require('net').connect(${to}).on('data', (d) => process.stdout.write(d)).on('error', (e) => { console.log(e.code); process.exit(1) })`,
  );

async function serve(...address) {
  const server = net.createServer((socket) => socket.end('served'));
  await once(server.listen(...address), 'listening');
  return Object.assign(server, { [Symbol.dispose]: () => server.close() });
}

test('commands write in the workspace and the temporary folders, and nowhere else', async () => {
  await using t = createTestHost();
  expect(await t.host.sandboxStatus()).toEqual({ kind: 'on', engine: 'bubblewrap' });
  const { output, sandboxHint } = await t.sh('touch in $TMPDIR/t /tmp/helve-own ../out ~/out /var/tmp/helve-out');
  expect(output.match(/Read-only file system/g)).toHaveLength(3);
  expect(sandboxHint).toContain('dangerouslyDisableSandbox');
  expect(['in', `${t.host.tempDir}/t`, '/tmp/helve-own'].map(t.space.exists)).toEqual([true, true, false]);
  expect((await t.sh('test ! -w /proc/sys/kernel/hostname && ! ls $TMPDIR/../pipes')).ending).toEqual(OK);
});

test('a command can work in a folder of its own /tmp', async () => {
  await using t = createTestHost();
  await t.sh('mkdir /tmp/helve-work; cd /tmp/helve-work');
  expect((await t.sh('touch a; ls /tmp/helve-work')).output).toBe('a\n');
});

test("a command that looks for a file in the machine's /tmp gets a hint", async () => {
  await using t = createTestHost();
  const outside = fs.mkdtempSync('/tmp/helve-test-');
  const { sandboxHint } = await t.sh(`ls ${outside} | cat`);
  fs.rmdirSync(outside);
  expect(sandboxHint).toContain(`Write the file in ${t.host.tempDir}`);
});

test('a read-only command sees the processes of a writing one, but cannot write through them', async () => {
  await using t = createTestHost();
  const pid = (await t.sh(`${uniqueSleep().command} & echo $!`)).output.trim();
  const { output } = await t.sh(`touch a /proc/${pid}/cwd/b /proc/1/root$PWD/c; kill -0 ${pid} && echo seen`, {
    writable: false,
  });
  expect(output).toContain('seen');
  expect(fs.readdirSync(t.space.dir)).toEqual([]);
});

test("commands cannot see the agent's own process", async () => {
  await using t = createTestHost({ env: { ANTHROPIC_API_KEY: 'k-secret' } });
  const { output } = await t.sh('cat /proc/[0-9]*/environ | grep -ac k-secret; ps ax -o comm=');
  expect(output).toMatch(/^0$/m);
  expect(output).not.toContain('bun');
});

test("all commands share a loopback interface that is separate from the machine's", async () => {
  await using t = createTestHost();
  using outside = await serve(0, '127.0.0.1');
  const toOutside = connect(`${outside.address().port}, '127.0.0.1'`);
  expect((await t.sh(toOutside)).sandboxHint).toContain('only servers that were started inside');
  expect((await t.sh(toOutside, { network: true })).output).toBe('served');

  const listen =
    "require('net').createServer((s) => s.end('inner')).listen(8123, '127.0.0.1', () => require('fs').writeFileSync('up', ''))";
  await t.machine().jobs.start(script(listen));
  await until(() => t.space.exists('up'));
  expect((await t.sh(connect("8123, '127.0.0.1'"), { writable: false })).output).toBe('inner');
});

test("the machine's sockets are hidden, even one opened later, but the project's are not", async () => {
  await using t = createTestHost();
  await t.sh('true');
  using _agent = await serve(`${t.space.home}/agent.sock`);
  using _own = await serve(t.space.path('own.sock'));
  expect((await t.sh(connect("'$HOME/agent.sock'"))).output).not.toContain('served');
  expect((await t.sh(connect("'own.sock'"))).output).toBe('served');
  expect((await t.sh('find /run -type s')).output).toBe('');
});

test('a hidden path stays hidden when it is created later or replaced, and its folder cannot be moved', async () => {
  await using t = createTestHost();
  const hidden = [`${t.space.home}/.ssh`, t.space.path('conf/key')];
  const read = () => t.sh('mv conf moved; cat ~/.ssh/id */key', { hidden });
  await read();
  for (let round = 0; round < 2; round++) {
    t.space.sh('rm -rf ~/.ssh conf; mkdir ~/.ssh conf; echo private-value | tee ~/.ssh/id conf/key');
    const { output, sandboxHint } = await read();
    expect(output).not.toContain('private-value');
    expect(sandboxHint).toContain('hides credentials');
  }
  expect(t.space.exists('moved')).toBe(false);
});

test("with the home folder as the workspace, Helve's folders and start-up files are read-only", async () => {
  await using t = createTestHost({ at: (space) => space.home });
  t.space.write('../home/.bashrc', 'mine\n');
  await t.sh('touch ok .config/helve/settings.json .local/share/helve/trust; echo x >> .bashrc; mv .config .old');
  await t.host.close();
  expect(t.space.sh('cd ~; find . -type f | sort; cat .bashrc')).toBe('./.bashrc\n./.gitconfig\n./ok\nmine');
});

test('a server gets a hint that the user cannot reach it, and an ordinary failure gets no hint', async () => {
  await using t = createTestHost();
  const banner = 'echo "  Local:   http://localhost:5173/"';
  expect((await t.sh(`${banner}; sleep 99 &`)).sandboxHint).toContain('not by the user');
  expect((await t.sh(`${banner}; echo EROFS`, { writable: false })).sandboxHint).toBeUndefined();
  const refused = await t.sh('touch home-made; ./home-made', { hidden: [t.space.home] });
  expect(refused.sandboxHint).toBeUndefined();
  expect((await t.sh('cat missing.txt')).sandboxHint).toBeUndefined();
});

test('without a working bubblewrap the reason is given, and nothing runs unconfined', async () => {
  const withFake = (space) => {
    space.write('../bin/bwrap', '#!/bin/sh\necho "bwrap: No permissions to create a namespace" >&2; exit 1\n', 0o755);
    // The fake is used only if PATH has no system copy, and only if it is outside the temporary folder.
    space.sh('mkdir ../temp; ln -s $(command -v bash) ../bin');
    Object.assign(space.env, { PATH: space.path('../bin'), TMPDIR: space.path('../temp') });
    return space.dir;
  };
  await using t = createTestHost({ at: withFake });
  expect(await t.host.sandboxStatus()).toMatchObject({
    kind: 'unavailable',
    reason: expect.stringContaining('No permissions'),
  });
  await expect(t.sh('touch ran', { sandboxed: false })).rejects.toThrow('the sandbox is unavailable');
  expect(t.space.exists('ran')).toBe(false);
});

test('a command waits for its checkpoint, runs once, and gets mounts that match the files after the checkpoint', async () => {
  await using t = createTestHost({ git: true });
  async function beforeCommand() {
    // A whole other command runs meanwhile, so the first has had time to start if it were going to.
    await t.sh('true');
    expect(t.space.exists('runs')).toBe(false);
    t.space.git('config', 'replaced.meanwhile', 'yes');
  }
  await t.sh('echo ran >> runs; echo "#x" >> .git/config', { beforeCommand });
  expect([t.space.read('runs'), t.space.read('.git/config')]).toEqual(['ran\n', expect.not.stringContaining('#x')]);
});

test('a command that is refused at its checkpoint never runs', async () => {
  await using t = createTestHost();
  const beforeCommand = () => Promise.reject(new Error('Refused.'));
  await expect(t.sh('touch made', { beforeCommand })).rejects.toThrow('Refused.');
  expect(t.space.exists('made')).toBe(false);
});

test("a command cannot replace the ripgrep in Helve's cache, even when the cache's parent is writable", async () => {
  await using t = createTestHost();
  const cache = `${t.space.home}/.cache`;
  t.space.write(`${cache}/helve/rg`, 'original');
  await t.sh(`cd ${cache}; touch other; echo changed > helve/rg; mv helve moved`, { folders: [t.space.dir, cache] });
  expect(t.space.exists(`${cache}/other`)).toBe(true);
  expect(t.space.read(`${cache}/helve/rg`)).toBe('original');
});

test('a hidden settings file is read without its secrets, follows changes, and stays hidden if a rule denies it', async () => {
  await using t = createTestHost({
    files: { '../home/dotfiles/npmrc': '\uFEFFfund=false\n_authToken=private-value\n' },
  });
  t.space.sh('ln -s dotfiles/npmrc ~/.npmrc');
  const hidden = [`${t.space.home}/dotfiles/npmrc`];
  expect((await t.sh('cat ~/.npmrc', { hidden })).output).toBe('fund=false\n');
  t.space.sh('echo ignore-scripts=true >> ~/.npmrc');
  expect((await t.sh('cat ~/.npmrc', { hidden })).output).toBe('fund=false\nignore-scripts=true\n');
  expect((await t.sh('cat ~/.npmrc', { hidden, denied: hidden })).output).toContain('Permission denied');
});
