/**
 * An HTTP server of the 2025 protocol with one tool, which echoes the body of its call. With `isProtected` it is also
 * its own authorization server. Tests change the returned object to expire things.
 */
export function httpServer({ isProtected = false, result } = {}) {
  const state = { session: 'first', expiredStatus: 404, token: undefined, scope: undefined, loginPage: undefined };
  const seen = { calls: [], tokens: [], grants: [] };
  let issued = 0;

  const oauth = {
    '/.well-known/oauth-protected-resource/mcp': () => ({ resource: url, authorization_servers: [origin] }),
    '/.well-known/oauth-authorization-server': () => ({
      issuer: origin,
      authorization_endpoint: state.loginPage ?? `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
    }),
    '/register': (body) => ({ ...JSON.parse(body), client_id: 'client' }),
    '/authorize'(_, query) {
      seen.scope = query.get('scope');
      return Response.redirect(`${query.get('redirect_uri')}?code=code&state=${query.get('state')}`);
    },
    '/token'(body) {
      const form = new URLSearchParams(body);
      seen.grants.push(form.get('grant_type'));
      if (form.has('refresh_token') && form.get('refresh_token') !== state.refreshToken)
        return Response.json({ error: 'invalid_grant' }, { status: 400 });
      Object.assign(state, { token: `access-${++issued}`, refreshToken: `refresh-${issued}` });
      return { access_token: state.token, refresh_token: state.refreshToken, token_type: 'Bearer' };
    },
  };

  function mcp(request, body) {
    const refuse = (status, challenge) => new Response(null, { status, headers: { 'www-authenticate': challenge } });
    const token = request.headers.get('authorization');
    if (token) seen.tokens.push(token);
    if (isProtected && token !== `Bearer ${state.token}`) return refuse(401, 'Bearer scope="read"');
    if (request.method !== 'POST') return new Response(null, { status: 405 });
    const { id, method } = JSON.parse(body);
    const answer = (json) =>
      new Response(`{"jsonrpc":"2.0","id":${id},\n"result":${json}}`, {
        headers: { 'content-type': 'application/json', 'mcp-session-id': state.session },
      });
    if (method === 'initialize')
      return answer(
        '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"h","version":"1"}}',
      );
    if (request.headers.get('mcp-session-id') !== state.session)
      return new Response('No valid session ID', { status: state.expiredStatus });
    if (id === undefined) return new Response(null, { status: 202 });
    if (method === 'tools/list')
      return answer(
        '{"tools":[{"name":"go","inputSchema":{"properties":{"id":{"type":"integer","maximum":9223372036854775807}}}}]}',
      );
    if (state.scope && !seen.scope.includes(state.scope))
      return refuse(403, `Bearer error="insufficient_scope", scope="${state.scope}"`);
    seen.calls.push(body);
    return answer(result ?? JSON.stringify({ content: [{ type: 'text', text: body }] }));
  }

  const server = Bun.serve({
    port: 0,
    hostname: '127.0.0.1',
    async fetch(request) {
      const { pathname, searchParams } = new URL(request.url);
      const body = await request.text();
      const answer = pathname === '/mcp' ? mcp(request, body) : oauth[pathname]?.(body, searchParams);
      return answer instanceof Response ? answer : Response.json(answer ?? {}, { status: answer ? 200 : 404 });
    },
  });
  const { origin } = server.url;
  const url = `${origin}/mcp`;
  return Object.assign(state, { url, seen, [Symbol.asyncDispose]: () => server.stop(true) });
}
