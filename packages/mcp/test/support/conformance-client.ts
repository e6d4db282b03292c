// The client for the auth suite of @modelcontextprotocol/conformance. docs/mcp.md has the command.
// It plays the user: when the server needs a login it logs in, at most three times, and follows the login page.
import { createHarness, createWorkspace } from '@helve/testkit';
import { connectServers, logIn } from '../../src/main.ts';

const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const oauth = {
  clientId: given.client_id,
  clientSecret: given.client_secret,
  // The suite expects this as the client's id, and never fetches it.
  clientMetadataUrl: 'https://conformance-test.local/client-metadata.json',
};
const entry = { url: process.argv.at(-1), oauth };
using folder = createWorkspace();

for (let logins = 0; ; logins++) {
  const servers = connectServers({ s: entry }, { loginFolder: folder.dir });
  const tools = await servers.tools;
  await using harness = createHarness({ tools });
  if (tools[0]) await harness.run(tools[0].name, {});
  const [state] = servers.states();
  await servers.close();
  if (state.needs !== 'login' || logins === 3) break;
  await logIn(entry, { loginFolder: folder.dir, openUrl: async (url) => void (await fetch(url)) });
}
