import {
  type AuthProvider,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  OAuthError,
  OAuthErrorCode,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import { OAUTH_REQUEST_TIMEOUT_MS } from '../limits.ts';
import type { Grant, LoginStore } from './store.ts';

export class LoginRequiredError extends Error {}

const REFUSALS: string[] = [
  OAuthErrorCode.InvalidGrant,
  OAuthErrorCode.InvalidClient,
  OAuthErrorCode.UnauthorizedClient,
];

/** For the authorization server, which must not get the `headers` that are meant for the MCP server. */
export const fetchWithTimeout: FetchLike = (url, init) =>
  fetch(url, { ...init, signal: AbortSignal.timeout(OAUTH_REQUEST_TIMEOUT_MS) });

/** Supplies a server's stored token, and refreshes it when it is refused. It never starts a login. */
export class Credentials implements AuthProvider {
  readonly #store: LoginStore;
  #lastSent: string | undefined;

  constructor(store: LoginStore) {
    this.#store = store;
  }

  /** The file is read each time, so a login or logout in another process takes effect at once. */
  async token(): Promise<string | undefined> {
    this.#lastSent = this.#store.read().grant?.tokens.access_token;
    return this.#lastSent;
  }

  async onUnauthorized({ response }: { response: Response }): Promise<void> {
    const refused = this.#lastSent;
    // A refresh token may be valid only once, so two processes must not both use it.
    const release = await this.#store.lock();
    try {
      const { grant } = this.#store.read();
      if (grant && (grant.tokens.access_token !== refused || (await this.#refresh(grant)))) return;
      this.recordChallenge(extractWWWAuthenticateParams(response));
      throw new LoginRequiredError(grant ? 'Its login has expired.' : 'It needs a login.');
    } finally {
      release();
    }
  }

  recordChallenge({ scope, resourceMetadataUrl }: { scope?: string; resourceMetadataUrl?: URL }): void {
    const { challenge } = this.#store.read();
    this.#store.update({
      challenge: {
        scope: computeScopeUnion(challenge?.scope, scope),
        resourceMetadataUrl: resourceMetadataUrl?.href ?? challenge?.resourceMetadataUrl,
      },
    });
  }

  /** Uses the stored addresses, so that a server cannot redirect the refresh token by naming another issuer. */
  async #refresh(grant: Grant): Promise<boolean> {
    const { authorizationServerUrl, metadata, client, resource } = grant;
    const refreshToken = grant.tokens.refresh_token;
    if (!refreshToken) return false;
    try {
      const options = { metadata, clientInformation: client, refreshToken, resource, fetchFn: fetchWithTimeout };
      const tokens = await refreshAuthorization(authorizationServerUrl, options);
      this.#store.update({ grant: { ...grant, tokens: { scope: grant.tokens.scope, ...tokens } } });
      return true;
    } catch (error) {
      if (error instanceof OAuthError && REFUSALS.includes(error.code)) return false;
      throw error;
    }
  }
}
