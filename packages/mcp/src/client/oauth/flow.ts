import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type OAuthClientInformationMixed,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
} from '@modelcontextprotocol/client';
import type { RemoteConfig } from '../config.ts';
import { LOGIN_TIMEOUT_MS } from '../limits.ts';
import { listenForCallback } from './callback.ts';
import { fetchWithTimeout } from './credentials.ts';
import type { Challenge, LoginStore } from './store.ts';

export interface LoginControls {
  /** Shows the login page to the user. The address comes from the server, so never put it in a shell command. */
  openUrl(url: string): void | Promise<void>;
  signal?: AbortSignal;
}

const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '[::1]'];

/** The authorization code flow. The earlier login is replaced only once there are new tokens. */
export async function authorize(
  config: RemoteConfig,
  store: LoginStore,
  { openUrl, signal }: LoginControls,
): Promise<void> {
  const { clientId, clientSecret, clientMetadataUrl, callbackPort, scopes } = config.oauth;
  const stored = store.read();
  const challenge = await fetchChallenge(config);
  const metadataUrl = challenge.resourceMetadataUrl ?? stored.challenge?.resourceMetadataUrl;
  const options = {
    serverUrl: config.url,
    resourceMetadataUrl: metadataUrl ? new URL(metadataUrl) : undefined,
    scope: scopes ?? computeScopeUnion(stored.grant?.tokens.scope, stored.challenge?.scope, challenge.scope),
    fetchFn: fetchWithTimeout,
  };
  const callback = await listenForCallback(callbackPort);
  let client: OAuthClientInformationMixed | undefined = clientId
    ? { client_id: clientId, client_secret: clientSecret }
    : undefined;
  let discovery: OAuthDiscoveryState | undefined;
  let resource: string | undefined;
  let verifier = '';
  const provider: OAuthClientProvider = {
    redirectUrl: callback.url,
    clientMetadataUrl,
    clientMetadata: {
      client_name: 'Helve',
      redirect_uris: [callback.url],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    sdkLogger: {},
    state: () => callback.state,
    clientInformation: () => client,
    saveClientInformation(value) {
      client = value;
    },
    discoveryState: () => discovery,
    saveDiscoveryState(value) {
      discovery = value;
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(value) {
      verifier = value;
    },
    saveResourceUrl(value) {
      resource = value;
    },
    tokens: () => undefined,
    saveTokens(tokens) {
      if (!client || !discovery) throw new Error('The tokens came before the client was registered.');
      const { authorizationServerUrl, authorizationServerMetadata: metadata } = discovery;
      store.update({ grant: { tokens, client, authorizationServerUrl, metadata, resource } });
    },
    redirectToAuthorization(url) {
      // Any other scheme would let the server choose which program opens.
      if (url.protocol === 'https:' || (url.protocol === 'http:' && LOOPBACK_HOSTS.includes(url.hostname)))
        return openUrl(url.href);
      throw new Error(`Its login page is not an https address, so it was not opened: ${url.href}`);
    },
  };
  try {
    await auth(provider, options);
    const timeout = AbortSignal.timeout(LOGIN_TIMEOUT_MS);
    const query = await callback.query(signal ? AbortSignal.any([signal, timeout]) : timeout).catch(() => {
      throw new Error(timeout.aborted ? 'The login was not finished within 5 minutes.' : 'The login was cancelled.');
    });
    const authorizationCode = query.get('code');
    if (!authorizationCode)
      throw new Error(`The login was refused: ${query.get('error_description') ?? query.get('error') ?? 'no code'}`);
    await auth(provider, { ...options, authorizationCode, iss: query.get('iss') ?? undefined });
  } finally {
    callback.close();
  }
}

/** Sends a request without a token, since the refusal says where to log in. */
async function fetchChallenge({ url, type, headers }: RemoteConfig): Promise<Challenge> {
  const response = await fetchWithTimeout(url, {
    headers: { ...headers, accept: 'application/json, text/event-stream', 'content-type': 'application/json' },
    redirect: 'manual',
    ...(type !== 'sse' && { method: 'POST', body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }) }),
  });
  await response.body?.cancel();
  const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
  return { scope, resourceMetadataUrl: resourceMetadataUrl?.href };
}
