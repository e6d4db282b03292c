import { expect, setDefaultTimeout } from 'bun:test';
import fs from 'node:fs';
import { listToolStores, removeToolStore } from '@helve/sandbox';
import { findTrustedProgram } from '@helve/system';
import { createTestHost, TEST_TIMEOUT_MS, linuxSandboxTest as test } from './support.ts';

setDefaultTimeout(TEST_TIMEOUT_MS);

const [CACHE, CONFIG, DATA] = [
  ['CACHE', '.cache'],
  ['CONFIG', '.config'],
  ['DATA', '.local/share'],
].map(([kind, path]) => `\${XDG_${kind}_HOME:-$HOME/${path}}`);

const USER_FILES = {
  '../home/.cache/tool/object': 'cached\n',
  '../home/.config/git/config': '[user]\nnickname = mine\n',
  '../home/.config/gh/hosts.yml': 'private-value\n',
  '../home/.local/share/helve/trust': 'private-value\n',
};
const hiddenOf = ({ space }) => [`${space.home}/.config/gh`, `${space.home}/.local/share/helve`];

/** Starts another host with the same home folder and, by default, the same project. */
const hostBeside = ({ space }, at = () => space.dir) => createTestHost({ env: { HOME: space.home }, at });

test.each([
  ['with overlays', false],
  ['as the second host of a project', true],
])("tools' writes last for the project, and the user's folders are only read: %s", async (_, isSecond) => {
  await using first = createTestHost({ files: USER_FILES });
  if (isSecond) await first.sh('true');
  const hidden = hiddenOf(first);
  {
    await using t = hostBeside(first);
    const write = `for d in ${CACHE} ${CONFIG} ${DATA}; do mkdir $d/new && echo kept > $d/new/file; done`;
    expect((await t.sh(write, { hidden })).output).toBe('');
    await t.sh(`echo changed > ${CACHE}/tool/object; echo '[x' > ${CONFIG}/git/config`, { hidden });
    const secrets = await t.sh(`cat ${CONFIG}/gh/hosts.yml; grep -Rs private-value ~ ${DATA} $TMPDIR/..`, { hidden });
    expect(secrets.output).not.toContain('private-value');
  }
  await using later = hostBeside(first);
  const { output } = await later.sh(
    `cat {${CACHE},${CONFIG},${DATA}}/new/file ${CACHE}/tool/*; git config user.nickname`,
  );
  expect(output).toBe(`kept\nkept\nkept\n${isSecond ? 'cached' : 'changed'}\nmine\n`);
  expect(first.space.sh('cd ~; cat .cache/tool/object; find . -path "*/helve/tools" -prune -o -name new -print')).toBe(
    'cached',
  );

  await using otherProject = hostBeside(first, (space) => space.dir);
  expect((await otherProject.sh('grep -Rs kept ~')).output).toBe('');
});

test("a change to the user's cache is seen after a command has looked for it", async () => {
  await using t = createTestHost({ files: USER_FILES });
  await t.sh('cat ~/.cache/tool/later');
  await t.sh('echo installed > ~/.cache/tool/later', { sandboxed: false });
  expect((await t.sh('cat ~/.cache/tool/later')).output).toBe('installed\n');
});

test('a project or a writable path inside one of the folders gets the real writes', async () => {
  await using t = createTestHost({ files: USER_FILES, at: ({ home }) => `${home}/.config/gh` });
  await t.sh(`touch made ${CACHE}/tool/made`, { folders: [t.host.workspace, `${t.space.home}/.cache/tool`] });
  expect(['../home/.config/gh/made', '../home/.cache/tool/made'].map(t.space.exists)).toEqual([true, true]);
});

test('a link that a command left where a credential store appears later does not break the sandbox', async () => {
  await using t = createTestHost();
  await t.sh('ln -s /nowhere ~/.config/gh');
  t.space.write('../home/.config/gh/hosts.yml', 'private-value\n');
  expect((await t.sh('cat ~/.config/gh/* 2>/dev/null; echo ran', { hidden: hiddenOf(t) })).output).toBe('ran\n');
});

test('commands still work after the cache has been deleted, and when it cannot be created', async () => {
  await using t = createTestHost();
  const write = `touch ${CACHE}/a ${CONFIG}/b && echo written`;
  await t.sh(write);
  t.space.sh('chmod -R u+rwx ~/.cache; rm -r ~/.cache');
  expect((await t.sh(write)).output).toBe('written\n');
  await using blocked = createTestHost({ files: { '../home/.cache': 'a file' } });
  expect((await blocked.sh(write)).output).toBe('written\n');
});

test('a store is listed, supplies no program to Helve, and can be removed once it is not in use', async () => {
  await using t = createTestHost();
  await t.sh('cd $npm_config_cache; mkdir locked; cp /bin/true locked/git; chmod 555 locked');
  const [store] = listToolStores(t.space.env);
  expect(store.project).toBe(t.space.dir);
  const env = { ...t.space.env, PATH: `${store.path}/plain/npm/locked`, TMPDIR: '/nowhere' };
  expect(fs.readdirSync(env.PATH)).toEqual(['git']);
  expect(findTrustedProgram('git', { env, writableFolders: [] })).toBeUndefined();
  expect(() => removeToolStore(store)).toThrow('holds the lock');
  await t.host.close();
  removeToolStore(store);
  expect(listToolStores(t.space.env)).toEqual([]);
});

test.skipIf(!Bun.which('git-lfs'))('read-only git commands work in a Git LFS repository', async () => {
  await using t = createTestHost({ git: true });
  t.space.sh("git lfs install --local; git lfs track '*.psd'; echo one > a.psd; git add .; git commit -qm Add");
  t.space.write('a.psd', 'two\n');
  const { output } = await t.sh('git status --short && git diff --numstat', { writable: false });
  expect(output).toBe(' M a.psd\n1\t1\ta.psd\n');
});
