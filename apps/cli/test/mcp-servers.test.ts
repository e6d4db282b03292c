import { expect, setDefaultTimeout, test } from 'bun:test';
import fs from 'node:fs';
import { httpServer } from '../../../packages/mcp/test/support/http-server.ts';
import { withoutMember } from '../src/setup/settings/edit.ts';
import { createProject } from './support/cli.ts';

setDefaultTimeout(120_000);

test.each([
  ['{\n  // one\n  "a": 1, // first\n  // two\n  "b": 2\n}', 'b', '{\n  // one\n  "a": 1 // first\n  // two\n}'],
  ['{\r\n  "a": {},\r\n  // two\r\n  "b": 2,\r\n}', 'a', '{\r\n  // two\r\n  "b": 2,\r\n}'],
  ['{ // only\n  "a": 1 }', 'a', '{ // only\n   }'],
])('removing a member of %j keeps the comments', (text, name, expected) => {
  expect(withoutMember(text, [name])).toBe(expected);
});

test('add keeps comments and trusts only its own entry, and remove takes it out', async () => {
  const original = '{\n  // Ours.\n  "mcpServers": {\n    "theirs": { "command": "their-program" }\n  }\n}\n';
  await using project = await createProject({ files: { '.mcp.json': original } });
  await project.run(['mcp', 'add', '-s', 'project', '-e', 'A=b=c', 'mine', '--', 'no-such-program', '-p', 'x']);
  expect(Bun.JSONC.parse(project.workspace.read('.mcp.json')).mcpServers.mine).toEqual({
    type: 'stdio',
    command: 'no-such-program',
    args: ['-p', 'x'],
    env: { A: 'b=c' },
  });
  const { stdout, stderr } = await project.run(['mcp', 'list']);
  expect(stdout).toMatch(/^mine .*no-such-program: it was not found[^\n]*\n$/);
  expect(stderr).toMatch(/ignored.*their-program/s);
  await project.run(['mcp', 'remove', 'mine']);
  expect(project.workspace.read('.mcp.json')).toMatch(/\/\/ Ours\..*their-program"\s*}\s*}\s*}\n$/s);
});

test('login opens the browser, and sandboxed commands cannot read the token', async () => {
  await using server = httpServer({ isProtected: true });
  await using project = await createProject();
  const { env } = project;
  const { home } = project.workspace;
  env.BROWSER = `${home}/browser`;
  fs.writeFileSync(env.BROWSER, `#!${process.execPath}\nawait fetch(process.argv[2]);`, { mode: 0o755 });
  await project.run(['mcp', 'add', 'web', server.url]);
  expect((await project.run(['mcp', 'login', 'web'])).stdout).toEndWith('Logged in to web.\n');
  expect((await project.run(['mcp', 'list'])).stdout).toContain('connected, 1 tool');
  const [file] = new Bun.Glob('**/mcp-logins/*.json').scanSync({ cwd: home, dot: true, absolute: true });
  expect(fs.readFileSync(file, 'utf8')).toContain(server.token);
  // A typed command that named the file would approve reading it.
  project.workspace.write('read.sh', `cat ${file}`);
  const { stdout, stderr } = await project.run(['tool', 'Bash', '{"command":"sh read.sh"}']);
  expect(stdout + stderr).toContain('it hides credentials');
  expect(stdout + stderr).not.toContain(server.token);
  await project.run(['mcp', 'logout', 'web']);
  expect((await project.run(['mcp', 'list'])).stdout).toContain('Run `helve mcp login web`');
});

test("without --, a server's option is refused, and never taken as Helve's own", async () => {
  await using project = await createProject({ files: { 'inner/a.txt': '' } });
  for (const option of ['--verbose', '-p', '-v']) {
    const { code, stderr } = await project.run(['mcp', 'add', 'mine', 'server', option]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('NAME -- COMMAND')]);
  }
  expect(project.workspace.exists('.helve')).toBe(false);
  await project.run(['-C', 'inner', 'mcp', 'add', 'one', 'server', '-s', 'project']);
  await project.run(['mcp', 'add', 'two', 'server', '-s', 'project', '-C', 'inner']);
  expect(Object.keys(JSON.parse(project.workspace.read('inner/.mcp.json')).mcpServers)).toEqual(['one', 'two']);
});

test('helve tool sends a 64-bit integer exactly', async () => {
  await using server = httpServer();
  await using project = await createProject({ settings: { mcpServers: { web: { url: server.url } } } });
  await project.run(['tool', 'mcp__web__go', '{"id":-9223372036854775807}']);
  expect(server.seen.calls).toEqual([expect.stringContaining('{"id":-9223372036854775807}')]);
});
