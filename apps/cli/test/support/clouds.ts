// The cases of clouds.test.ts, which runs them in a network namespace.
import { expect, test } from 'bun:test';
import { generateKeyPairSync } from 'node:crypto';
import os from 'node:os';
import path from 'node:path';
import { createProject } from './cli.ts';

if (Object.keys(os.networkInterfaces()).join() !== 'lo') throw new Error('Run these cases through clouds.test.ts.');

function uint32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const withChecksum = (...parts) => Buffer.concat([...parts, uint32(Bun.hash.crc32(Buffer.concat(parts)))]);

/** One event in Amazon's event stream encoding. */
function amazonEvent(json) {
  const fields = Object.entries({ ':message-type': 'event', ':event-type': 'chunk' });
  const [char, STRING] = [String.fromCharCode, 7];
  const headers = Buffer.from(
    fields.map(([name, value]) => char(name.length) + name + char(STRING, 0, value.length) + value).join(''),
  );
  const payload = Buffer.from(JSON.stringify({ bytes: btoa(json) }));
  return withChecksum(
    withChecksum(uint32(16 + headers.length + payload.length), uint32(headers.length)),
    headers,
    payload,
  );
}

const CLOUDS = {
  bedrock: {
    path: '/model/claude-sonnet-5-5/invoke-with-response-stream',
    authorization: /^AWS4-HMAC-SHA256 Credential=dummy-id\/\d+\/eu-west-1\/bedrock/,
    variable: 'AWS_SECRET_ACCESS_KEY',
    env: (url) => ({
      ANTHROPIC_BEDROCK_BASE_URL: url,
      AWS_REGION: 'eu-west-1',
      AWS_ACCESS_KEY_ID: 'dummy-id',
      AWS_SECRET_ACCESS_KEY: 'dummy-secret',
      AWS_EC2_METADATA_DISABLED: 'true',
    }),
    encode: (events) =>
      new Response(Buffer.concat(events.match(/(?<=^data: ).*/gm).map(amazonEvent)), {
        headers: { 'content-type': 'application/vnd.amazon.eventstream' },
      }),
  },
  vertex: {
    path: '/v1/projects/shop/locations/global/publishers/anthropic/models/claude-sonnet-5-5:streamRawPredict',
    authorization: /^Bearer eyJ/,
    variable: 'GOOGLE_APPLICATION_CREDENTIALS',
    env(url, workspace) {
      const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
      // Outside Google's own domain, a service account signs its token itself and asks no server for one.
      const account = {
        type: 'service_account',
        universe_domain: 'example.com',
        project_id: 'shop',
        client_email: 'dummy@example.com',
        private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
      };
      workspace.write('../home/account.json', JSON.stringify(account));
      return {
        ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
        ANTHROPIC_VERTEX_PROJECT_ID: 'shop',
        CLOUD_ML_REGION: 'global',
        GOOGLE_APPLICATION_CREDENTIALS: path.join(workspace.home, 'account.json'),
        GOOGLE_CLOUD_PROJECT: 'shop',
        METADATA_SERVER_DETECTION: 'none',
      };
    },
    encode: (events) => new Response(events, { headers: { 'content-type': 'text/event-stream' } }),
  },
};

test.each(Object.entries(CLOUDS))(
  '%s streams, keeps its credentials to itself, and names them',
  async (name, cloud) => {
    await using project = await createProject();
    const requests = [];
    using front = Bun.serve({
      hostname: '127.0.0.1',
      port: 0,
      idleTimeout: 0,
      async fetch(request) {
        requests.push({ path: new URL(request.url).pathname, ...Object.fromEntries(request.headers) });
        const body = JSON.stringify({ ...(await request.json()), model: 'claude-sonnet-5-5', stream: true });
        const response = await fetch(`${project.server.url}/v1/messages`, { method: 'POST', body });
        return response.ok ? cloud.encode(await response.text()) : response;
      },
    });
    const flags = ['--model', `${name}:claude-sonnet-5-5`, '--sandbox', 'off', '--allowedTools', 'Bash'];
    const agent = project.start(['-p', 'Go.', ...flags], { env: cloud.env(front.url.origin, project.workspace) });

    const { text } = await agent.call('Bash', { command: 'env' });
    expect(text).toContain('PATH=');
    expect(text).not.toContain(cloud.variable);
    expect(requests[0]).toMatchObject({ path: cloud.path, authorization: expect.stringMatching(cloud.authorization) });
    expect(requests[0]['x-api-key']).toBeUndefined();

    await agent.last((exchange) => exchange.fail(401, 'authentication_error', 'Expired'));
    expect((await agent.ended).stderr).toMatch(/answered 401: Expired\. Check the (AWS|Google) credentials/);
  },
);
