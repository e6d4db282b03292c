import { connectAnthropic } from '@helve/model';
import type { AgentConfig } from '../agent/types.ts';
import type { Settings } from './settings/settings.ts';

const ADVICE = `No model is connected. Do one of these:
  - set ANTHROPIC_API_KEY (or ANTHROPIC_AUTH_TOKEN); with \`bun run cli\`, the checkout's .env works too
  - for Ollama: --base-url http://localhost:11434 --model NAME
  - for llama.cpp: --base-url http://localhost:8080`;

/** The first of these variables that is set is used. */
const CREDENTIALS = [
  { kind: 'apiKey', source: 'ANTHROPIC_API_KEY' },
  { kind: 'authToken', source: 'ANTHROPIC_AUTH_TOKEN' },
] as const;

export function connect(settings: Settings): AgentConfig['connection'] {
  const credentials = CREDENTIALS.map((each) => ({ ...each, value: process.env[each.source]?.trim() ?? '' }));
  const provider = connectAnthropic({
    baseUrl: settings.value('baseUrl'),
    credential: credentials.find(({ value }) => value),
    stallTimeoutMs: settings.value('stallTimeoutMs'),
  });
  return provider ? { provider } : { advice: ADVICE };
}
