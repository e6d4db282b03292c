import { expect, setDefaultTimeout, test } from 'bun:test';
import fs from 'node:fs';
import { createWorkspace } from '@helve/testkit';
import { LoginStore } from '../src/client/oauth/store.ts';
import { logIn, logOut } from '../src/main.ts';
import { connect } from './support/connect.ts';
import { httpServer } from './support/http-server.ts';

setDefaultTimeout(30_000);

const browse = async (url) => void (await fetch(url));

function setUp() {
  const server = httpServer({ isProtected: true });
  const folder = createWorkspace();
  const [entry, loginFolder] = [{ url: server.url }, `${folder.dir}/logins`];
  return {
    server,
    entry,
    loginFolder,
    logIn: (openUrl = browse) => logIn(entry, { loginFolder, openUrl }),
    connect: (s = entry) => connect({ s }, { loginFolder }),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      folder.remove();
    },
  };
}

test('a server needs a login, works after one, and needs one again after a logout', async () => {
  await using user = setUp();
  await using before = await user.connect();
  expect(before.state('s')).toMatchObject({ status: 'failed', needs: 'login' });
  expect(logOut(user.entry, user)).toBe(false);
  await user.logIn();
  await before.servers.reconnect('s');
  expect(before.state('s').tools).toEqual(['mcp__s__go']);
  const file = fs.readdirSync(user.loginFolder).find((name) => name.endsWith('.json'));
  expect(fs.statSync(`${user.loginFolder}/${file}`).mode & 0o777).toBe(0o600);

  await using mcp = await user.connect();
  expect(logOut(user.entry, user)).toBe(true);
  expect((await mcp.run('mcp__s__go', {})).text).toContain('did not run the call. It needs a login.');
});

test('two clients refresh an expired token once between them', async () => {
  await using user = setUp();
  await user.logIn();
  await using one = await user.connect();
  await using two = await user.connect();
  user.server.token = 'expired';
  const results = await Promise.all([one, two].map((mcp) => mcp.run('mcp__s__go', {})));
  expect(results.map(({ isError }) => isError)).toEqual([false, false]);
  expect(user.server.seen.grants).toEqual(['authorization_code', 'refresh_token']);
  Object.assign(user.server, { token: 'expired', refreshToken: 'revoked' });
  expect((await one.run('mcp__s__go', {})).text).toContain('Its login has expired.');
});

test('the next login asks for the scope that a call lacked', async () => {
  await using user = setUp();
  await user.logIn();
  await using mcp = await user.connect();
  user.server.scope = 'write';
  expect((await mcp.run('mcp__s__go', {})).text).toContain('grants more access');
  await user.logIn();
  expect([user.server.seen.scope, (await mcp.run('mcp__s__go', {})).isError]).toEqual(['write read', false]);
});

test('another server of the same name gets no token', async () => {
  await using user = setUp();
  await user.logIn();
  await using other = httpServer({ isProtected: true });
  await using mcp = await user.connect({ url: other.url });
  expect([mcp.state('s').needs, other.seen.tokens]).toEqual(['login', []]);
});

test('a login page that is not a web address is not opened', async () => {
  await using user = setUp();
  user.server.loginPage = 'custom-app://open';
  const opened = [];
  await expect(user.logIn((url) => void opened.push(url))).rejects.toThrow('not an https address');
  expect(opened).toEqual([]);
});

test('a wrong state is ignored, and a refusal is reported', async () => {
  await using user = setUp();
  const refuse = async (page) => {
    const query = new URL(page).searchParams;
    expect((await fetch(`${query.get('redirect_uri')}?code=code&state=other`)).status).toBe(400);
    await fetch(`${query.get('redirect_uri')}?error=access_denied&state=${query.get('state')}`);
  };
  await expect(user.logIn(refuse)).rejects.toThrow('The login was refused: access_denied');
  expect(user.server.seen.grants).toEqual([]);
});

test('opens a stored login of version 1', () => {
  const store = new LoginStore(`${import.meta.dir}/samples/logins-v1`, 'https://example.com/mcp');
  expect(store.read()).toMatchObject({
    grant: { tokens: { access_token: 'access', refresh_token: 'refresh' }, client: { client_id: 'client' } },
    challenge: { scope: 'read' },
  });
});
