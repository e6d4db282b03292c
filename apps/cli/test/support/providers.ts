import { Providers } from '@helve/model';

/** Anthropic's API, played by a scripted server. */
export function providersAt({ url }) {
  const credential = { kind: 'apiKey', value: 'dummy-key-for-loopback', source: 'ANTHROPIC_API_KEY' };
  return new Providers([['anthropic', { api: 'anthropic', baseUrl: url, credential }]]);
}
