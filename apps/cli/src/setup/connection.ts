import { type Credential, type Endpoint, Providers, parseModelName } from '@helve/model';
import type { Settings } from './settings/settings.ts';

const ADVICE = `No model is connected. Do one of these:
  - set ANTHROPIC_API_KEY (or ANTHROPIC_AUTH_TOKEN); with \`bun run cli\`, the checkout's .env works too
  - set OPENAI_API_KEY or GEMINI_API_KEY, and use --model openai:ID or --model google:ID
  - for Ollama: --model ollama:NAME
  - for llama.cpp: --base-url http://localhost:8080`;

/** How to choose a provider, for a user who has set its variable but no model. */
const HOW_TO_CHOOSE = {
  OPENAI_BASE_URL: 'openai-compatible:ID',
  OPENAI_API_KEY: 'openai:ID',
  GEMINI_API_KEY: 'google:ID',
  AWS_BEARER_TOKEN_BEDROCK: 'bedrock:ID',
  ANTHROPIC_VERTEX_PROJECT_ID: 'vertex:ID',
};

const variable = (name: string): string | undefined => process.env[name]?.trim() || undefined;

function credentialIn(source: string, kind: Credential['kind'] = 'apiKey'): Credential | undefined {
  const value = variable(source);
  return value ? { kind, value, source } : undefined;
}

const keyIn = (keySource: string): Pick<Endpoint, 'credential' | 'keySource'> => ({
  credential: credentialIn(keySource),
  keySource,
});

const urlIn = (name: string): Pick<Endpoint, 'baseUrl' | 'urlSource'> => ({
  baseUrl: variable(name),
  urlSource: `--base-url or ${name}`,
});

/** The built-in providers and those in the settings. `--base-url` is for the provider of the model that is set. */
export function connect(settings: Settings, onProblem: (text: string) => void): Providers {
  const endpoints = new Map([...builtInEndpoints(settings), ...configuredEndpoints(settings)]);
  const { provider } = parseModelName(settings.value('model') ?? '', [...endpoints.keys()]);
  const endpoint = endpoints.get(provider);
  const flag = settings.under('baseUrl').find(({ source }) => source === '--base-url');
  if (endpoint && flag) endpoint.baseUrl = String(flag.value);
  if (
    provider === 'anthropic' &&
    endpoint?.baseUrl &&
    variable('ANTHROPIC_API_KEY') &&
    variable('ANTHROPIC_AUTH_TOKEN')
  ) {
    onProblem(
      'ANTHROPIC_API_KEY and ANTHROPIC_AUTH_TOKEN are both set. Helve sends the key to the base URL, where Claude Code sends the token. To send the token, unset ANTHROPIC_API_KEY.',
    );
  }
  return new Providers(endpoints);
}

function builtInEndpoints(settings: Settings): [string, Endpoint][] {
  const fromFiles = settings.under('baseUrl').findLast(({ source }) => source !== '--base-url');
  const endpoints: Endpoint[] = [
    {
      api: 'anthropic',
      credential: credentialIn('ANTHROPIC_API_KEY') ?? credentialIn('ANTHROPIC_AUTH_TOKEN', 'authToken'),
      keySource: 'ANTHROPIC_API_KEY',
      baseUrl: variable('ANTHROPIC_BASE_URL') ?? (fromFiles && String(fromFiles.value)),
      urlSource: '--base-url or ANTHROPIC_BASE_URL',
      advice: adviceWithoutAnthropic(settings),
    },
    { api: 'openai', ...keyIn('OPENAI_API_KEY'), ...urlIn('OPENAI_BASE_URL') },
    { api: 'openai-compatible', ...keyIn('OPENAI_API_KEY'), ...urlIn('OPENAI_BASE_URL') },
    { api: 'ollama', keySource: 'apiKeyVariable under "providers" in the settings', urlSource: '--base-url' },
    { api: 'google', ...keyIn('GEMINI_API_KEY'), ...urlIn('GOOGLE_GEMINI_BASE_URL') },
    {
      api: 'bedrock',
      keySource: 'the AWS credentials (AWS_PROFILE, AWS_ACCESS_KEY_ID or AWS_BEARER_TOKEN_BEDROCK)',
      baseUrl: variable('ANTHROPIC_BEDROCK_BASE_URL'),
      urlSource: 'AWS_REGION or ANTHROPIC_BEDROCK_BASE_URL',
    },
    {
      api: 'vertex',
      keySource: 'the Google credentials (gcloud auth application-default login, or GOOGLE_APPLICATION_CREDENTIALS)',
      baseUrl: variable('ANTHROPIC_VERTEX_BASE_URL'),
      urlSource: 'CLOUD_ML_REGION and ANTHROPIC_VERTEX_PROJECT_ID',
    },
  ];
  return endpoints.map((endpoint) => [endpoint.api, endpoint]);
}

function configuredEndpoints(settings: Settings): [string, Endpoint][] {
  return [...settings.map('providers')].map(([name, { api, baseUrl, apiKeyVariable }]) => {
    const key = apiKeyVariable ? keyIn(apiKeyVariable) : { keySource: `providers.${name}.apiKeyVariable` };
    return [name, { api, baseUrl, urlSource: `providers.${name}.baseUrl`, ...key, ignoresCustomHeaders: true }];
  });
}

function adviceWithoutAnthropic(settings: Settings): string {
  const choices = [
    ...Object.entries(HOW_TO_CHOOSE).flatMap(([name, model]) =>
      variable(name) ? [`${name} is set: --model ${model}`] : [],
    ),
    ...[...settings.map('providers').keys()].map((name) => `${name} is in the settings: --model ${name}:ID`),
  ];
  if (!choices.length) return ADVICE;
  const lead = 'No model is connected. Claude needs ANTHROPIC_API_KEY. To use another provider, name its model:';
  return `${[lead, ...choices].join('\n  - ')}\n/model and the "model" setting take the same names.`;
}
