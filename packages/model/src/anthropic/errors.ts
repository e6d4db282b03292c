import { APIConnectionError, APIConnectionTimeoutError, APIError } from '@anthropic-ai/sdk';
import { firstChars, messageOf } from '@helve/core';
import { codeOf } from '@helve/system';
import { type Diagnosis, ModelError } from '../errors.ts';

/** What an error message needs to say about the server. */
export interface ServerInfo {
  /** The address, without any password. */
  shownUrl: string;
  /** The variable or option that holds the credential. A local server needs none. */
  credential: string | undefined;
}

/** An error in mid-stream has a type but no status. */
const STATUS_BY_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  exceed_context_size_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
};

const numberIn = (text: string, pattern: RegExp): number | undefined => Number(pattern.exec(text)?.[1]) || undefined;

/** Servers have no common codes for these errors, so the message is matched. The first matching row is used. */
const MESSAGE_PATTERNS: [RegExp, (body: string) => Diagnosis][] = [
  [/max_tokens: \d+ > \d+/, (body) => ({ kind: 'output-limit', maxTokens: numberIn(body, /> (\d+)/) ?? 4096 })],
  [/"tools\.\d/, (body) => ({ kind: 'bad-tool', index: numberIn(body, /"tools\.(\d+)/) ?? 0 })],
  [
    /prompt is too long|exceed_context_size_error|request_too_large|context[ _](size|length|window|limit)/i,
    (body) => ({ kind: 'overflow', window: numberIn(body, /(?:"n_ctx":|> |context length is )(\d+)/) }),
  ],
  [
    /(adaptive|thinking).{0,40}not supported|not support.{0,40}thinking|tag 'adaptive'/i,
    () => ({ kind: 'no-thinking' }),
  ],
  [/image|\bmedia/i, () => ({ kind: 'rejected', item: 'images' })],
  [/thinking|signature/i, () => ({ kind: 'rejected', item: 'thinking' })],
  [/messages\.\d/, () => ({ kind: 'rejected', item: 'other' })],
];

const CHECK_ADDRESS = 'Check the network, that the server runs, and --base-url or ANTHROPIC_BASE_URL.';

/** For a response that ended with no `message_stop`. A wrong address or a login page often answers 200. */
export function endedEarly({ headers }: Response, { shownUrl }: ServerInfo): ModelError {
  const [type] = /^(text\/html|application\/json)/.exec(headers.get('content-type') ?? '') ?? [];
  if (!type) return new ModelError('The reply ended early.', { kind: 'transient' });
  const problem = `${shownUrl} answered with ${type}, not a Messages API stream. ${CHECK_ADDRESS}`;
  return new ModelError(problem, { kind: 'unreachable' });
}

export function diagnose(error: unknown, server: ServerInfo, model: string): ModelError {
  if (error instanceof ModelError) return error;
  const { shownUrl } = server;
  if (error instanceof APIConnectionTimeoutError) return new ModelError(`${shownUrl} stalled.`, { kind: 'transient' });
  if (error instanceof APIConnectionError) {
    if (codeOf(error.cause) === 'ECONNRESET')
      return new ModelError(`${shownUrl} dropped the connection.`, { kind: 'transient' });
    const cause = messageOf(error.cause ?? error);
    return new ModelError(`Cannot reach ${shownUrl} (${cause}). ${CHECK_ADDRESS}`, { kind: 'unreachable' });
  }
  if (!(error instanceof APIError) && messageOf(error).includes('`Authorization` header')) {
    const problem = `${server.credential} holds a line break or another character that no key has. Copy it again.`;
    return new ModelError(problem, { kind: 'fatal' });
  }
  if (!(error instanceof APIError))
    return new ModelError(`The reply broke off (${messageOf(error)}).`, { kind: 'transient' });

  const status = error.status ?? STATUS_BY_TYPE[error.type ?? ''] ?? 500;
  const detail = firstChars((error.apiMessage ?? error.message).replace(/\s+/g, ' ').replace(/\.$/, ''), 400);
  const diagnosis = diagnosisOf(error, status);
  const remedy = diagnosis.kind === 'fatal' ? remedyFor(status, server, model) : '';
  return new ModelError(`${shownUrl} answered ${error.status ?? error.type}: ${detail}. ${remedy}`.trim(), diagnosis);
}

function diagnosisOf(error: APIError, status: number): Diagnosis {
  if (status === 413) return { kind: 'overflow' };
  const body = JSON.stringify(error.error ?? error.message);
  // llama.cpp answers 500 to an image that its model cannot see.
  if (status === 400 || status === 422 || (status === 500 && /not supported|context size/.test(body))) {
    const [, read] = MESSAGE_PATTERNS.find(([pattern]) => pattern.test(body)) ?? [];
    if (read) return read(body);
  }
  const isTemporary = status >= 500 || [408, 409, 429].includes(status);
  if (!isTemporary || error.headers?.get('x-should-retry') === 'false') return { kind: 'fatal' };
  return { kind: 'transient', retryAfterMs: retryAfter(error.headers) };
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const value = headers?.get('retry-after');
  if (!value) return undefined;
  const delay = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(delay) ? undefined : Math.max(0, delay);
}

function remedyFor(status: number, { credential }: ServerInfo, model: string): string {
  if (status === 401) return credential ? `Check ${credential}.` : 'It needs a key: set ANTHROPIC_API_KEY.';
  if (status === 402) return "Check the account's billing.";
  if (status === 403) return `Check that ${credential ?? 'ANTHROPIC_API_KEY'} may use ${model}.`;
  if (status === 404 || status === 405) {
    return `Check that it has the model ${model} (--model), and serves the Messages API (--base-url, ANTHROPIC_BASE_URL).`;
  }
  return 'Check --model, --effort and the settings.';
}
