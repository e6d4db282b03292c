import type { Api } from './names.ts';

export interface Credential {
  kind: 'apiKey' | 'authToken';
  value: string;
  /** The variable or option that it came from. */
  source: string;
}

/** Where a provider is, as the user configured it. */
export interface Endpoint {
  api: Api;
  /** The default is the API's own address. */
  baseUrl?: string;
  credential?: Credential;
  /** The variable or option that would give the key. Error messages name it. */
  keySource: string;
  /** The variable or option that would give the address. */
  urlSource: string;
  /** What to tell the user if the key or the address is missing, in place of the standard text. */
  advice?: string;
  /** Stops Anthropic's SDK from adding ANTHROPIC_CUSTOM_HEADERS, which may hold another server's key. */
  ignoresCustomHeaders?: boolean;
}

export interface ApiFacts {
  title: string;
  defaultUrl?: string;
  /** Added to an address that has no path. */
  versionPath?: string;
  /** The provider's id in the price table. */
  vendor?: string;
  /** The variables from which a cloud's SDK reads its credentials. */
  cloudVariables?: string[];
}

export const APIS: Record<Api, ApiFacts> = {
  anthropic: { title: 'Messages API', defaultUrl: 'https://api.anthropic.com', vendor: 'anthropic' },
  openai: { title: 'Responses API', defaultUrl: 'https://api.openai.com/v1', versionPath: '/v1', vendor: 'openai' },
  'openai-compatible': { title: 'Chat Completions API', versionPath: '/v1' },
  ollama: { title: 'Chat Completions API', defaultUrl: 'http://localhost:11434/v1', versionPath: '/v1' },
  google: {
    title: 'Gemini API',
    defaultUrl: 'https://generativelanguage.googleapis.com/v1beta',
    versionPath: '/v1beta',
    vendor: 'google',
  },
  bedrock: {
    title: 'Amazon Bedrock API',
    vendor: 'aws',
    cloudVariables: ['AWS_BEARER_TOKEN_BEDROCK', 'AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'],
  },
  vertex: { title: 'Vertex AI API', vendor: 'google', cloudVariables: ['GOOGLE_APPLICATION_CREDENTIALS'] },
};

/** The address that request paths are added to. Undefined if there is none, or a cloud's SDK chooses it. */
export function urlOf({ api, baseUrl }: Endpoint): string | undefined {
  const { defaultUrl, versionPath = '' } = APIS[api];
  if (!baseUrl) return defaultUrl;
  // Anthropic's SDK adds /v1 itself, and local servers print their address with it.
  if (api === 'anthropic') return baseUrl.replace(/(\/v1)?\/*$/, '');
  return baseUrl.replace(/\/*$/, '').replace(/^\w+:\/\/[^/]+$/, `$&${versionPath}`);
}

/** The address without any password, for the user. */
export const shownUrl = (endpoint: Endpoint): string =>
  urlOf(endpoint)?.replace(/\/\/[^/]*@/, '//') ?? `the ${APIS[endpoint.api].title}`;

/** Takes a host name as `URL` writes it. */
export const isLoopback = (hostname: string): boolean =>
  /^(127\.[\d.]+|0\.0\.0\.0|\[::1?\]|\[::ffff:7f\w\w:\w+\]|(.+\.)?localhost\.?)$/.test(hostname);

/** Whether the server is the API's own, and not a gateway or a local server. */
export const isVendorServer = (endpoint: Endpoint): boolean =>
  endpoint.api !== 'ollama' && urlOf(endpoint) === APIS[endpoint.api].defaultUrl;

/** Says what the endpoint lacks, or returns undefined if it can be tried. */
export function adviceFor(endpoint: Endpoint): string | undefined {
  const { api, baseUrl, credential, keySource, urlSource, advice } = endpoint;
  if (baseUrl && !(/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl)))
    return `The model's address must be an http:// or https:// URL. Check ${urlSource}.`;
  if (credential && /[^ -~]/.test(credential.value))
    return `${credential.source} holds a line break or another character that no key has. Copy it again.`;
  if (APIS[api].cloudVariables) return undefined;
  if (!urlOf(endpoint)) return advice ?? `The ${APIS[api].title} needs a server's address: set ${urlSource}.`;
  return credential || !isVendorServer(endpoint)
    ? undefined
    : (advice ?? `${shownUrl(endpoint)} needs a key: set ${keySource}.`);
}
