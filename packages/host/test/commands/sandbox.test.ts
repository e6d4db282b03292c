import { expect, setDefaultTimeout } from 'bun:test';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { until } from '@helve/testkit';
import { rig, SLOW, sleeper, linuxTest as test } from './support.ts';

setDefaultTimeout(SLOW);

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
  await using r = rig();
  expect(await r.host.sandboxStatus()).toEqual({ kind: 'on', engine: 'bubblewrap' });
  const { output, sandboxHint } = await r.sh('touch in $TMPDIR/t /tmp/helve-own ../out ~/out /var/tmp/helve-out');
  expect(output.match(/Read-only file system/g)).toHaveLength(3);
  expect(sandboxHint).toContain('dangerouslyDisableSandbox');
  expect(['in', `${r.host.tempDir}/t`, '/tmp/helve-own'].map(r.space.exists)).toEqual([true, true, false]);
  expect((await r.sh('test ! -w /proc/sys/kernel/hostname && ! ls $TMPDIR/../pipes')).ending).toEqual(OK);
});

test('a command can work in a folder of its own /tmp', async () => {
  await using r = rig();
  await r.sh('mkdir /tmp/helve-work; cd /tmp/helve-work');
  expect((await r.sh('touch a; ls /tmp/helve-work')).output).toBe('a\n');
});

test("a command is told that it lacks the machine's /tmp", async () => {
  await using r = rig();
  const machines = fs.mkdtempSync('/tmp/helve-test-');
  const { sandboxHint } = await r.sh(`ls ${machines} | cat`);
  fs.rmdirSync(machines);
  expect(sandboxHint).toContain(`Write the file in ${r.host.tempDir}`);
});

test('a read-only command sees the processes of a writing one, but cannot write through them', async () => {
  await using r = rig();
  const pid = (await r.sh(`${sleeper().command} & echo $!`)).output.trim();
  const { output } = await r.sh(`touch a /proc/${pid}/cwd/b /proc/1/root$PWD/c; kill -0 ${pid} && echo seen`, {
    writable: false,
  });
  expect(output).toContain('seen');
  expect(fs.readdirSync(r.space.dir)).toEqual([]);
});

test("the agent's own process is out of sight", async () => {
  await using r = rig({ env: { ANTHROPIC_API_KEY: 'k-secret' } });
  const { output } = await r.sh('cat /proc/[0-9]*/environ | grep -ac k-secret; ps ax -o comm=');
  expect(output).toMatch(/^0$/m);
  expect(output).not.toContain('bun');
});

test('all commands share a loopback, which is not that of the machine', async () => {
  await using r = rig();
  using outside = await serve(0, '127.0.0.1');
  const toOutside = connect(`${outside.address().port}, '127.0.0.1'`);
  expect((await r.sh(toOutside)).sandboxHint).toContain('only servers that were started inside');
  expect((await r.sh(toOutside, { network: true })).output).toBe('served');

  const listen =
    "require('net').createServer((s) => s.end('inner')).listen(8123, '127.0.0.1', () => require('fs').writeFileSync('up', ''))";
  await r.machine().jobs.start(script(listen));
  await until(() => r.space.exists('up'));
  expect((await r.sh(connect("8123, '127.0.0.1'"), { writable: false })).output).toBe('inner');
});

test("the machine's sockets are hidden, even one opened later, but the project's are not", async () => {
  await using r = rig();
  await r.sh('true');
  using _agent = await serve(`${r.space.home}/agent.sock`);
  using _own = await serve(r.space.path('own.sock'));
  expect((await r.sh(connect("'$HOME/agent.sock'"))).output).not.toContain('served');
  expect((await r.sh(connect("'own.sock'"))).output).toBe('served');
  expect((await r.sh('find /run -type s')).output).toBe('');
});

test('a hidden path is hidden once it appears, when it is replaced, and if its folder is to be moved', async () => {
  await using r = rig();
  const hidden = [`${r.space.home}/.ssh`, r.space.path('conf/key')];
  const read = () => r.sh('mv conf moved; cat ~/.ssh/id */key', { hidden });
  await read();
  for (let round = 0; round < 2; round++) {
    r.space.sh('rm -rf ~/.ssh conf; mkdir ~/.ssh conf; echo private-value | tee ~/.ssh/id conf/key');
    const { output, sandboxHint } = await read();
    expect(output).not.toContain('private-value');
    expect(sandboxHint).toContain('hides credentials');
  }
  expect(r.space.exists('moved')).toBe(false);
});

test("with the home folder as the workspace, Helve's folders and start-up files stay as they are", async () => {
  await using r = rig({ at: (space) => space.home });
  r.space.write('../home/.bashrc', 'mine\n');
  await r.sh('touch ok .config/helve/settings.json .local/share/helve/trust; echo x >> .bashrc; mv .config .old');
  await r.host.close();
  expect(r.space.sh('cd ~; find . -type f | sort; cat .bashrc')).toBe('./.bashrc\n./.gitconfig\n./ok\nmine');
});

test('a cache that a tool must write is moved to the temporary folder', async () => {
  await using r = rig();
  const show = 'echo "$GOCACHE,$PIP_CACHE_DIR"';
  expect((await r.sh(show)).output).toBe(`${r.host.tempDir}/cache/GOCACHE,\n`);
  expect((await r.sh(show, { network: true })).output).toContain(`,${r.host.tempDir}/`);
  expect((await r.sh(show, { network: true, folders: [r.space.dir, r.space.home] })).output).toBe(',\n');
});

test('a server is said to be out of reach of the user, and an ordinary failure gets no hint', async () => {
  await using r = rig();
  const banner = 'echo "  Local:   http://localhost:5173/"';
  expect((await r.sh(`${banner}; sleep 99 &`)).sandboxHint).toContain('not by the user');
  expect((await r.sh(`${banner}; echo EROFS`, { writable: false })).sandboxHint).toBeUndefined();
  const refused = await r.sh('touch home-made; ./home-made', { hidden: [r.space.home] });
  expect(refused.sandboxHint).toBeUndefined();
  expect((await r.sh('cat missing.txt')).sandboxHint).toBeUndefined();
});

test('without a working bubblewrap the reason is given, and nothing runs unconfined', async () => {
  const withFake = (space) => {
    space.write('../bin/bwrap', '#!/bin/sh\necho "bwrap: No permissions to create a namespace" >&2; exit 1\n', 0o755);
    // The fake is used only if PATH has no system copy, and only if it is outside the temporary folder.
    space.sh('mkdir ../temp; ln -s $(command -v bash) ../bin');
    Object.assign(space.env, { PATH: space.path('../bin'), TMPDIR: space.path('../temp') });
    return space.dir;
  };
  await using r = rig({ at: withFake });
  expect(await r.host.sandboxStatus()).toMatchObject({
    kind: 'unavailable',
    reason: expect.stringContaining('No permissions'),
  });
  await expect(r.sh('touch ran', { sandboxed: false })).rejects.toThrow('user namespaces');
  expect(r.space.exists('ran')).toBe(false);
});

test('a command waits for its checkpoint, runs once, and gets the mounts of that moment', async () => {
  await using r = rig({ git: true });
  async function beforeCommand() {
    await Bun.sleep(150);
    expect(r.space.exists('runs')).toBe(false);
    r.space.git('config', 'replaced.meanwhile', 'yes');
  }
  await r.sh('echo ran >> runs; echo "#x" >> .git/config', { beforeCommand });
  expect([r.space.read('runs'), r.space.read('.git/config')]).toEqual(['ran\n', expect.not.stringContaining('#x')]);
});

test('a command that is refused at its checkpoint never runs', async () => {
  await using r = rig();
  const beforeCommand = () => Promise.reject(new Error('Refused.'));
  await expect(r.sh('touch made', { beforeCommand })).rejects.toThrow('Refused.');
  expect(r.space.exists('made')).toBe(false);
});

test("a command cannot replace the ripgrep in Helve's cache, even when the cache's parent is writable", async () => {
  await using r = rig();
  const cache = `${r.space.home}/.cache`;
  r.space.write(`${cache}/helve/rg`, 'original');
  await r.sh(`cd ${cache}; touch other; echo changed > helve/rg; mv helve moved`, { folders: [r.space.dir, cache] });
  expect(r.space.exists(`${cache}/other`)).toBe(true);
  expect(r.space.read(`${cache}/helve/rg`)).toBe('original');
});
