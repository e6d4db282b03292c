import { afterEach, beforeEach, describe, expect, test } from 'bun:test';
import fs from 'node:fs';
import { createWorkspace } from '@helve/testkit';
import { workspaceKey } from '../src/agent/workspace-key.ts';
import { FIELDS } from '../src/setup/settings/fields.ts';
import { loadSettings } from '../src/setup/settings/load.ts';
import { networkOf } from '../src/setup/settings/network.ts';
import { saveHost, saveMode, saveRules } from '../src/setup/settings/save.ts';

const USER = '../home/config/helve/settings.json';
const PROJECT = '.helve/settings.json';
const LOCAL = '.helve/settings.local.json';
const sample = (name) => fs.readFileSync(`${import.meta.dir}/samples/${name}`, 'utf8');
const original = { ...process.env };
let workspace = null;

beforeEach(() => {
  workspace = createWorkspace({ git: true });
  Object.assign(process.env, {
    HOME: workspace.home,
    CLAUDE_CONFIG_DIR: '',
    XDG_CONFIG_HOME: `${workspace.home}/config`,
    XDG_DATA_HOME: `${workspace.home}/data`,
    ANTHROPIC_BASE_URL: '',
  });
});
afterEach(() => {
  for (const name of ['CLAUDE_CONFIG_DIR', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'ANTHROPIC_BASE_URL'])
    delete process.env[name];
  Object.assign(process.env, original);
  workspace.remove();
});

const put = (file, value) => workspace.write(file, JSON.stringify(value));
async function load(flags = {}, options = {}) {
  const problems = [];
  const settings = await loadSettings({
    workspace: workspace.dir,
    flags,
    onProblem: (text) => problems.push(text),
    ...options,
  });
  return {
    settings,
    problems: problems.join('\n'),
    allow: settings.list('permissions.allow'),
    deny: settings.list('permissions.deny'),
  };
}

test('the sample of version 1 opens whole', async () => {
  workspace.write(USER, sample('settings-v1.json'));
  workspace.write(PROJECT, sample('settings-v1-later.json'));
  workspace.write(LOCAL, sample('settings-v1-network.json'));
  workspace.write('.claude/settings.json', sample('settings-v1-hooks.json'));
  const { settings, problems } = await load({ trust: true });
  expect(problems).toBe('');
  expect(new Set(settings.entries.map(({ key }) => key))).toEqual(new Set(Object.keys(FIELDS)));
});

describe("Claude Code's files", () => {
  const CLAUDE_USER = '../home/.claude/settings.json';
  const hooks = (command, event = 'PreToolUse') => ({ [event]: [{ hooks: [{ type: 'command', command }] }] });
  const commands = ({ settings }) => settings.list('hooks').map(({ command }) => command);

  test("the user's restrictions apply at once, and the rest after one confirmation that stores no token", async () => {
    const own = { permissions: { allow: ['Edit'], deny: ['Read(a)'] }, hooks: hooks('a'), env: { MY_TOKEN: 't0k3n' } };
    put(CLAUDE_USER, own);
    put('../home/.claude.json', { mcpServers: { db: { command: 'db', env: { DB_PASSWORD: 't0k3n' } } } });
    const before = await load();
    expect([before.allow, before.deny, commands(before)]).toEqual([[], ['Read(a)'], []]);
    expect(before.problems).toMatch(/PreToolUse hook: a[\s\S]*mcpServers\.db/);
    expect(before.problems).not.toContain('t0k3n');

    await load({}, { askTrust: async () => true });
    const after = await load();
    expect([after.allow, commands(after), after.problems]).toEqual([['Edit'], ['a'], '']);
    expect(after.settings.map('mcpServers').has('db')).toBe(true);
    expect(workspace.read('../home/data/helve/trust/user.json')).not.toContain('t0k3n');
    put(CLAUDE_USER, { ...own, hooks: hooks('b') });
    expect(commands(await load())).toEqual([]);
  });

  test('the sample of the confirmations opens, and keeps its hashes when more are added', async () => {
    workspace.write('../home/data/helve/trust/user.json', sample('confirmed-v1.json'));
    const entry = { key: 'permissions.allow', value: 'Edit', source: '/home/user/.claude/settings.json' };
    put(CLAUDE_USER, { hooks: hooks('a') });
    await load({ trust: true });
    const content = { project: [], user: [entry, { ...entry, value: 'Bash' }] };
    const { allow, problems } = await load({}, { content, askTrust: async () => true });
    expect([allow, problems]).toEqual([['Edit'], expect.stringContaining('You declined 1 setting')]);
  });

  test('earlier trust covers no hook or variable, and a trusted guard stays until its change is confirmed', async () => {
    const permissions = { allow: ['Edit'] };
    put('.claude/settings.json', { permissions });
    await load({ trust: true });
    put('.claude/settings.json', { permissions, hooks: { ...hooks('a'), ...hooks('s', 'Stop') }, env: { A: 1 } });
    const untrusted = await load();
    expect([untrusted.allow, commands(untrusted), untrusted.settings.list('env')]).toEqual([['Edit'], [], []]);
    await load({ trust: true });
    put('.claude/settings.json', { permissions, hooks: hooks('b'), disableAllHooks: true });
    const changed = await load();
    expect([commands(changed), changed.settings.value('disableAllHooks')]).toEqual([['a'], undefined]);
    expect(changed.problems).toContain('no longer PreToolUse hook: a');
  });

  test('what is unsupported or mistaken is named, and costs only itself', async () => {
    const handlers = [{ type: 'prompt' }, { command: 'a', statusMessage: 'Working' }, { command: 7 }];
    const PreToolUse = [{ hooks: handlers }, { matcher: '(', hooks: [{ command: 'b' }] }, { command: 'c' }];
    put('.claude/settings.json', { statusLine: {}, hooks: { PreToolUse, FileChanged: [] } });
    const loaded = await load({ trust: true });
    expect(commands(loaded)).toEqual(['a']);
    expect(loaded.problems).toContain(
      'statusLine, PreToolUse hook of type prompt, "statusMessage" in a hook, FileChanged',
    );
    expect(loaded.problems.match(/This entry is ignored/g)).toHaveLength(3);
  });

  test('a refusal is remembered until something is added, and a dismissal is not', async () => {
    let questions = 0;
    const answering = (answer) => ({ askTrust: async () => ++questions && answer });
    put(CLAUDE_USER, { hooks: hooks('a'), permissions: { allow: ['Edit'] } });
    await load({}, answering(undefined));
    await load({}, answering(false));
    const declined = await load({}, answering(true));
    expect([questions, commands(declined)]).toEqual([2, []]);
    expect(declined.problems).toStartWith('You declined 2 settings in your home folder, including 1 hook.');
    expect((await load()).problems).toContain('PreToolUse hook: a');
    put(CLAUDE_USER, { hooks: hooks('a'), permissions: { allow: ['Edit', 'Bash'] } });
    await load({}, answering(true));
    expect([questions, commands(await load())]).toEqual([3, ['a']]);
  });

  test('a mistake in an option leaves the hook in force, and one in a hook that must block stops the start', async () => {
    const handler = { command: 'a', timeout: '30s', async: 'no', onFailure: 'Block' };
    const Stop = [{ hooks: [{ command: 'b', if: 'Bash(ls)' }] }];
    put(PROJECT, { hooks: { PreToolUse: [{ matchers: 'Bash', hooks: [handler] }], Stop } });
    const { settings, problems } = await load({ trust: true });
    expect(settings.list('hooks')).toEqual([{ command: 'a' }]);
    expect(problems).toMatch(/timeout.*async.*onFailure.*"matchers" in a hook, Stop hook with "if"/s);
    put(PROJECT, { hooks: { PreToolUse: [{ matcher: '(', hooks: [{ command: 'a', onFailure: 'block' }] }] } });
    await expect(load()).rejects.toThrow('must block when it fails');
  });

  test("disableAllHooks names the other files' hooks that it turns off", async () => {
    put(USER, { hooks: hooks('a') });
    put(PROJECT, { hooks: hooks('b'), disableAllHooks: true });
    const loaded = await load({ trust: true });
    expect(commands(loaded)).toEqual([]);
    expect(loaded.problems).toStartWith(`The hooks in ${workspace.path(USER)} do not run`);
  });

  test('every kind of path rule on a folder holds at any depth', async () => {
    put('.claude/settings.json', { permissions: { deny: ['MultiEdit(a/**)', 'Grep(./b/**)', 'Read( c/** )'] } });
    const added = ['MultiEdit(/**/a/**)', 'Grep(/**/b/**)', 'Read(/**/c/**)'];
    expect((await load()).deny).toEqual(expect.arrayContaining(added));
  });

  test("a rule on a folder holds at any depth, but not in Helve's own files", async () => {
    put('.claude/settings.json', { permissions: { deny: ['Read(a/**)', 'Read(/b/**)', 'Read(~/**)'] } });
    put(PROJECT, { permissions: { deny: ['Read(c/**)'] } });
    expect((await load()).deny).toEqual(['Read(a/**)', 'Read(/**/a/**)', 'Read(/b/**)', 'Read(~/**)', 'Read(c/**)']);
  });

  test('an untrusted file can disable bypassPermissions', async () => {
    put('.claude/settings.json', { permissions: { disableBypassPermissionsMode: 'disable' } });
    const { settings, problems } = await load({ dangerouslySkipPermissions: true });
    expect(settings.value('permissions.defaultMode')).toBeUndefined();
    expect(problems).toContain('disables it');
  });

  test('--settings and --mcp-config take JSON', async () => {
    const flags = { settings: ['{"model":"a","effort":"low"}'], model: 'b', mcpConfig: ['{"mcpServers":{"db":{}}}'] };
    const { settings } = await load(flags);
    expect([settings.value('model'), settings.value('effort'), settings.list('mcpServers')]).toEqual([
      'b',
      'low',
      [{}],
    ]);
    await expect(load({ settings: ['{"model"'] })).rejects.toThrow(/^--settings:1:\d+: this is not valid JSON/);
  });
});

describe('sandbox.network', () => {
  const hosts = (allowedDomains = [], deniedDomains = []) => ({ allowedDomains, deniedDomains });
  const [allowA, denyB] = [{ allowedDomains: ['a.test'] }, { deniedDomains: ['b.test'] }];

  test.each([
    [undefined, undefined, false, hosts()],
    [undefined, { ...allowA, ...denyB }, false, hosts([], ['b.test'])],
    [{ allowedDomains: ['c.test'] }, allowA, true, hosts(['c.test', 'a.test'])],
    [false, denyB, true, false],
    [false, {}, false, false],
    [false, allowA, true, hosts(['a.test'])],
    [allowA, false, true, false],
    [true, undefined, false, true],
    [true, denyB, false, hosts(['*'], ['b.test'])],
  ])("the user's %j with the project's %j (trusted: %p)", async (user, project, trust, expected) => {
    put(USER, { sandbox: { network: user } });
    put(PROJECT, { sandbox: { network: project } });
    expect(networkOf((await load({ trust })).settings)).toEqual(expected);
  });

  test('a saved host is trusted, and one that a command adds beside it is not', async () => {
    saveHost(workspace.dir, 'a.test');
    saveHost(workspace.dir, 'c.test');
    expect((await load()).problems).toBe('');
    workspace.write(LOCAL, workspace.read(LOCAL).replace('"a.test"', '"a.test", "d.test"'));
    const { settings, problems } = await load();
    expect(networkOf(settings)).toEqual(hosts(['a.test', 'c.test']));
    expect(problems).toContain('sandbox.network.allowedDomains: d.test');
  });

  test('a bad allowed host is reported, and a bad denied host is an error', async () => {
    put(USER, { sandbox: { network: { allowedDomains: ['https://a.test'] } } });
    expect((await load()).problems).toContain('with no scheme or path');
    put(USER, { sandbox: { network: { deniedDomains: ['https://a.test'] } } });
    await expect(load()).rejects.toThrow('could allow too much');
  });
});

test('lists add up, and a later value wins', async () => {
  put(USER, { model: 'user', effort: 'low', permissions: { allow: ['Glob'] } });
  put('.claude/settings.json', { model: 'not ours', hooks: {}, permissions: { allow: ['Grep'] } });
  put(PROJECT, { model: 'project', effort: 'high' });
  put(LOCAL, { model: 'local' });
  const { settings, allow, problems } = await load({
    trust: true,
    effort: 'max',
    allowedTools: ['Edit,Bash(echo a,b)'],
  });
  expect([settings.value('model'), settings.value('effort')]).toEqual(['local', 'max']);
  expect(problems).toMatch(/^Helve does not support these.*\n.*\.claude\/settings\.json: model$/);
  expect(allow).toEqual(['Glob', 'Grep', 'Edit', 'Bash(echo a,b)']);
});

const COMMENTED = '// Mine\r\n{"permissions": {"deny": ["Bash(rm *)", /* too */ ],},}\r\n';
test.each([
  ['comments, CRLF and trailing commas', COMMENTED],
  ['a BOM', `\ufeff${COMMENTED}`],
  ['UTF-16', Buffer.from(`\ufeff${COMMENTED}`, 'utf16le')],
  ['UTF-16 without a BOM', Buffer.from(COMMENTED, 'utf16le')],
  ['a Latin-1 comment', Buffer.from(`// café\n${COMMENTED}`, 'latin1')],
  ['a repeated key', '{"permissions": {"deny": ["Bash(rm *)"], "deny": []}}'],
])('settings open with %s', async (_, content) => {
  workspace.write(USER, content);
  expect((await load()).deny).toEqual(['Bash(rm *)']);
});

test('a bad entry is reported with its place, and the rest count', async () => {
  workspace.write(USER, '{\n  "modle": "x",\n  "permissions": { "allow": ["Bash(oops", "Edit"] }\n}');
  const { allow, problems } = await load();
  expect(allow).toEqual(['Edit']);
  expect(problems).toMatch(
    /settings\.json:2:12: modle: there is no such setting.*\n.*settings\.json:3:30: permissions\.allow/,
  );
});

test.each([
  ['{"permissions": {"deny": ["Bash(rm *"]}}', ':1:27: permissions.deny'],
  ['{"permissions": {"ask": "Bash"}}', 'expected a list'],
  ['{"permissions": {"deny": ["Bash"]\n', 'not valid JSON (close brace expected)'],
  ['{"version": 2}', 'reads version 1'],
])('what might have been a restriction stops the start: %s', async (content, message) => {
  workspace.write(PROJECT, content);
  await expect(load()).rejects.toThrow(message);
});

test('so does a rule in another encoding, a broken link, or nesting without end', async () => {
  workspace.write(PROJECT, Buffer.from('{"permissions": {"deny": ["Read(café/**)"]}}', 'latin1'));
  await expect(load()).rejects.toThrow('save the file as UTF-8');
  workspace.write(PROJECT, '['.repeat(500_000));
  await expect(load()).rejects.toThrow('settings.json cannot be read');
  workspace.sh(`ln -sf gone ${PROJECT}`);
  await expect(load()).rejects.toThrow('settings.json cannot be read');
});

test.each(['ln -s loop loop', 'dd if=/dev/null of=large bs=1024 seek=52000', 'touch {0..2000}'])(
  'tools that cannot be checked are left out: %s',
  async (command) => {
    workspace.sh(`mkdir -p .helve/tools && cd .helve/tools && ${command}`);
    const { settings, problems } = await load({ trust: true });
    expect([settings.under('tools'), problems]).toEqual([[], expect.stringContaining('are not loaded')]);
  },
);

test("in a subfolder, the repository's deny rules still mean the same files", async () => {
  put(PROJECT, { permissions: { allow: ['Bash'], deny: ['Bash(rm *)', 'Read(/app/keys/**)', 'Edit(*.lock)'] } });
  workspace.write('app/a.txt', '');
  const { allow, deny } = await load({}, { workspace: workspace.path('app') });
  expect([allow, deny]).toEqual([
    [],
    ['Bash(rm *)', `Read(/${workspace.dir}/app/keys/**)`, `Edit(/${workspace.dir}/**/*.lock)`],
  ]);
});

describe('trust', () => {
  test('until it is given, only restrictions count', async () => {
    put(PROJECT, {
      baseUrl: 'http://127.0.0.1:1',
      sandbox: { mode: 'off' },
      permissions: { allow: ['Bash'], deny: ['Edit'], defaultMode: 'auto' },
    });
    put('.claude/mcp-configs/a.json', { mcpServers: { a: { command: 'true' } } });
    workspace.write('.helve/tools/time.ts', '');
    const requests = [];
    const { settings, problems } = await load({}, { askTrust: async (request) => !requests.push(request) });
    expect(settings.entries.map(({ key }) => key)).toEqual(['permissions.deny']);
    expect(requests).toMatchObject([{ changed: false, grants: { length: 6 } }]);
    expect(problems).toContain('--trust');
  });

  test('it lasts, and a later change loosens nothing until it is confirmed', async () => {
    put(PROJECT, { permissions: { allow: ['Glob', 'Grep'], deny: ['Edit'], defaultMode: 'plan' } });
    workspace.write('.helve/tools/time.ts', 'trusted');
    await load({}, { askTrust: async () => true });
    expect(await load()).toMatchObject({ allow: ['Glob', 'Grep'], problems: '' });

    put(PROJECT, { permissions: { allow: ['Glob', 'Bash'], deny: ['Write'], defaultMode: 'auto' } });
    workspace.write('.helve/tools/time.ts', 'changed');
    const { settings, allow, deny, problems } = await load();
    expect([allow, deny, settings.value('permissions.defaultMode'), settings.under('tools')]).toEqual([
      ['Glob'],
      ['Edit', 'Write'],
      'plan',
      [],
    ]);
    expect(problems).toContain('no longer permissions.deny: Edit');
    expect(await load({ trust: true })).toMatchObject({ allow: ['Glob', 'Bash'], deny: ['Write'] });
  });

  test.each([
    ['default', undefined],
    ['auto', 'acceptEdits'],
  ])('a mode that is taken away goes at once, unless the one below (%s) is looser', async (defaultMode, held) => {
    put(USER, { permissions: { defaultMode } });
    put(PROJECT, { permissions: { defaultMode: 'acceptEdits' }, sandbox: { network: true } });
    await load({ trust: true });
    put(PROJECT, {});
    const { settings } = await load();
    expect(settings.value('permissions.defaultMode')).toBe(held ?? defaultMode);
    expect(settings.value('sandbox.network')).toBeUndefined();
  });

  test('a change that only tightens needs no confirming', async () => {
    put(PROJECT, { permissions: { allow: ['Glob', 'Grep'] } });
    await load({ trust: true });
    put(PROJECT, { permissions: { allow: ['Glob'], deny: ['Edit'] } });
    expect(await load()).toMatchObject({ allow: ['Glob'], deny: ['Edit'], problems: '' });
  });

  test("our own save counts at once, keeps comments, and trusts nobody else's line", async () => {
    workspace.write(LOCAL, '{\n  // Planted\n  "permissions": { "allow": ["Bash"] }\n}\n');
    saveRules(workspace.dir, [
      { list: 'allow', rule: 'Bash(npm test *)' },
      { list: 'excludedCommands', rule: 'npm install *' },
    ]);
    const { settings, allow } = await load();
    expect([allow, settings.list('sandbox.excludedCommands')]).toEqual([['Bash(npm test *)'], ['npm install *']]);
    expect(workspace.read(LOCAL)).toContain('// Planted');
  });

  test('a saved mode replaces the trusted one, and needs no confirming', async () => {
    put(LOCAL, { permissions: { defaultMode: 'default' } });
    await load({ trust: true });
    saveMode(workspace.dir, 'auto');
    const { settings, problems } = await load();
    expect([settings.list('permissions.defaultMode'), problems]).toEqual([['auto'], '']);
  });

  test('a first save stays out of git, and none follows a link out of the project', async () => {
    saveRules(workspace.dir, [{ list: 'allow', rule: 'Edit' }]);
    expect([await load(), workspace.git('status', '--porcelain')]).toMatchObject([
      { allow: ['Edit'], problems: '' },
      '',
    ]);
    workspace.sh('rm -r .helve && ln -s ~ .helve');
    expect(() => saveRules(workspace.dir, [{ list: 'allow', rule: 'Edit' }])).toThrow('out of the project');
  });

  test('the sample of version 1 opens whole', async () => {
    workspace.write(
      `../home/data/helve/trust/${workspaceKey(workspace.dir)}.json`,
      sample('trust-v1.json').replaceAll('/home/user/project', workspace.dir),
    );
    put(PROJECT, { permissions: { allow: ['Bash(npm test)'] } });
    put('.mcp.json', { mcpServers: { notes: { command: 'notes-server' } } });
    expect(await load()).toMatchObject({ settings: { entries: { length: 2 } }, problems: '' });
  });
});

test("a project's provider needs trust to be added, and to be removed", async () => {
  const work = { api: 'openai-compatible', baseUrl: 'https://example.com/v1', apiKeyVariable: 'WORK_KEY' };
  const providerNames = async (flags) => [...(await load(flags)).settings.map('providers').keys()];
  put(LOCAL, { providers: { work } });
  expect(await providerNames()).toEqual([]);
  expect(await providerNames({ trust: true })).toEqual(['work']);
  put(LOCAL, {});
  expect(await providerNames()).toEqual(['work']);
});

test("undo.exclude is read, and a project's needs trust", async () => {
  put(USER, { undo: { exclude: ['*.iso'] } });
  put(PROJECT, { undo: { exclude: ['*'] } });
  expect((await load()).settings.list('undo.exclude')).toEqual(['*.iso']);
});
