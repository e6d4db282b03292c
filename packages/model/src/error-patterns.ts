// Servers have no common codes for their errors, so the text of an error is matched.
import type { Diagnosis } from './errors.ts';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const numberIn = (text: string, pattern: RegExp): number | undefined =>
  Number(pattern.exec(text)?.slice(1).find(Boolean)) || undefined;

/** These come with the status of a rate limit, but do not pass within minutes. */
const QUOTA = anyOf(
  /(spend|usage)_limit_(reached|exceeded)|credit_balance_exhausted/, // Anthropic
  /insufficient_quota/, // OpenAI
  /"quotaId":\s*"[^"]*PerDay|spending cap|credits are depleted/, // Gemini
  /too many tokens per day/, // Bedrock
  /free-models-per-day/, // OpenRouter
);

const OUTPUT_LIMIT = anyOf(
  /max_tokens: \d+ > (\d+)/, // Anthropic
  /at most (\d+) completion tokens/, // OpenAI
  /range of max_tokens is \[1, (\d+)/, // DeepSeek
  /max_tokens`? must be less than or equal to `?(\d+)/, // Groq
);

const OVERFLOW = anyOf(
  /context[ _](size|length|window|limit)/,
  /(prompt|input) is too long|request_too_large/, // Anthropic, Bedrock
  /input token count/, // Gemini
  /maximum (model|prompt) length|greater than max_model_len/, // vLLM, xAI
  />= n_ctx/, // LM Studio
  /reduce the length of the messages/, // Groq
);

/** Where an overflow error states the window. */
const WINDOW = anyOf(
  /(?:context|model|prompt) length (?:is|of)(?: only)? (\d+)/,
  /> (\d+)/, // Anthropic
  /tokens allowed \(?(\d+)/, // Gemini
  /n_ctx"?:? ?\(?(\d+)/, // llama.cpp, LM Studio
  /max_model_len=(?:max_total_tokens=)?(\d+)/, // vLLM
);

const TOOL_INDEX = /"tools\.(\d+)|function_declarations\[(\d+)|\btools\[(\d+)/;

/** The first matching row is used. */
const PATTERNS: [RegExp, (body: string) => Diagnosis][] = [
  [OUTPUT_LIMIT, (body) => ({ kind: 'output-limit', maxTokens: numberIn(body, OUTPUT_LIMIT) ?? 4096 })],
  [/eager_input_streaming|thinking[.\w]*\.display/, () => ({ kind: 'unsupported', feature: 'streamOptions' })],
  [TOOL_INDEX, (body) => ({ kind: 'bad-tool', index: numberIn(body, TOOL_INDEX) ?? 0 })],
  [
    OVERFLOW,
    (body) => ({
      kind: 'overflow',
      window: numberIn(body, WINDOW),
      countsOutput: /max_(completion_)?tokens|(in|for) the (completion|output)|output tokens/.test(body),
    }),
  ],
  [
    /reasoning_content.{0,40}(must be passed back|is missing)|missing .?reasoning_content/i,
    () => ({ kind: 'reasoning-field', rule: 'required' }),
  ],
  [/reasoning_content.{0,20}unsupported/, () => ({ kind: 'reasoning-field', rule: 'refused' })],
  [/effort|output_config|thinking.?level|think value/i, () => ({ kind: 'unsupported', feature: 'effort' })],
  [
    /(adaptive|thinking).{0,40}not supported|not support.{0,40}thinking|tag 'adaptive'|reasoning.summar/i,
    () => ({ kind: 'unsupported', feature: 'thinking' }),
  ],
  [/image|\bmedia/i, () => ({ kind: 'rejected', item: 'images' })],
  [/thinking|signature|reasoning/i, () => ({ kind: 'rejected', item: 'thinking' })],
  [/messages[.[]\d|(input|contents)\[\d/, () => ({ kind: 'rejected', item: 'other' })],
];

export const isOutOfQuota = (body: string): boolean => QUOTA.test(body);

/** What an error says is wrong with the request, if anything. */
export function diagnoseByText(body: string, status: number): Diagnosis | undefined {
  // llama.cpp answers 500 to an image that its model cannot see, and OpenRouter 404. LM Studio's errors have no status.
  const mayBeInvalid =
    (status === 500 || status === 404) && (/not supported|support image/.test(body) || OVERFLOW.test(body));
  if (status !== 400 && status !== 422 && !mayBeInvalid) return undefined;
  return PATTERNS.find(([pattern]) => pattern.test(body))?.[1](body);
}
