// Turns the failures of every API into ModelErrors.
import { firstChars, messageOf } from '@helve/core';
import { codeOf } from '@helve/system';
import { APIS, type Endpoint, shownUrl } from './endpoint.ts';
import { diagnoseByText, isOutOfQuota } from './error-patterns.ts';
import { type Diagnosis, ModelError } from './errors.ts';

/** An error that a server sent, as a response or in mid-stream. */
export interface Rejection {
  /** An error in mid-stream may have none. */
  status?: number;
  type?: string;
  /** A stable name for the cause. */
  code?: string;
  message: string;
  /** The whole error, as JSON. */
  body: string;
  headers?: Headers;
}

const STATUS_BY_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  exceed_context_size_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  validationException: 400,
};

const DIAGNOSIS_BY_CODE: Record<string, Diagnosis> = {
  image_dimensions_too_large: { kind: 'rejected', item: 'images' },
  media_processing_failed: { kind: 'rejected', item: 'images' },
  request_body_too_large_after_decoding: { kind: 'overflow' },
  request_json_values_limit_exceeded: { kind: 'overflow' },
  invalid_encrypted_content: { kind: 'rejected', item: 'thinking' },
};

export function rejectionError(rejection: Rejection, endpoint: Endpoint, model: string): ModelError {
  const { type = '', message, body } = rejection;
  const detail = firstChars(message.replace(/\s+/g, ' ').replace(/\.$/, ''), 400);
  const problem = `${shownUrl(endpoint)} answered ${rejection.status ?? (type || 'with an error')}: ${detail}.`;
  if (isOutOfQuota(body)) {
    const remedy = "The account's quota or spend limit is used up. Raise it, or use another --model.";
    return new ModelError(`${problem} ${remedy}`, { kind: 'fatal' });
  }
  // Gemini answers 400 to a wrong key.
  const status = body.includes('API_KEY_INVALID') ? 401 : (rejection.status ?? STATUS_BY_TYPE[type] ?? 500);
  const diagnosis = diagnosisOf(rejection, status);
  const remedy = diagnosis.kind === 'fatal' ? remedyFor(status, endpoint, model) : '';
  return new ModelError(`${problem} ${remedy}`.trim(), diagnosis);
}

function diagnosisOf({ code = '', body, headers }: Rejection, status: number): Diagnosis {
  if (status === 413) return { kind: 'overflow' };
  const known = Object.hasOwn(DIAGNOSIS_BY_CODE, code) && DIAGNOSIS_BY_CODE[code];
  if (known) return known;
  const described = diagnoseByText(body, status);
  if (described) return described;
  const isTemporary = status >= 500 || [408, 409, 429].includes(status);
  if (!isTemporary || headers?.get('x-should-retry') === 'false') return { kind: 'fatal' };
  // Gemini gives the delay in the body.
  const delay = headers?.get('retry-after') ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1];
  return { kind: 'transient', retryAfterMs: delay ? parseDelay(delay) : undefined };
}

function parseDelay(value: string): number | undefined {
  const delay = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(delay) ? undefined : Math.max(0, delay);
}

function remedyFor(status: number, { api, credential, keySource, urlSource }: Endpoint, model: string): string {
  const key = credential?.source ?? keySource;
  if (status === 401) return credential || APIS[api].cloudVariables ? `Check ${key}.` : `It needs a key: set ${key}.`;
  if (status === 402) return "Check the account's billing.";
  if (status === 403) return `Check that ${key} may use ${model}.`;
  if (status === 404 || status === 405)
    return `Check that it has the model ${model} (--model), and serves the ${APIS[api].title} (${urlSource}).`;
  return 'Check --model, --effort and the settings.';
}

const checkAddress = ({ urlSource }: Endpoint): string => `Check the network, that the server runs, and ${urlSource}.`;

/** For a request that got no response. */
export function connectionError(cause: unknown, endpoint: Endpoint): ModelError {
  const url = shownUrl(endpoint);
  if (codeOf(cause) === 'ECONNRESET') return new ModelError(`${url} dropped the connection.`, { kind: 'transient' });
  return new ModelError(`Cannot reach ${url} (${messageOf(cause)}). ${checkAddress(endpoint)}`, {
    kind: 'unreachable',
  });
}

export const brokenStreamError = (cause: unknown): ModelError =>
  new ModelError(`The reply broke off (${firstChars(messageOf(cause), 400)}).`, { kind: 'transient' });

/** For a response that ended without its last event. A wrong address or a login page often answers 200. */
export function earlyEndError(contentType: string | null | undefined, endpoint: Endpoint): ModelError {
  const [type] = /^(text\/html|application\/json)/.exec(contentType ?? '') ?? [];
  if (!type) return new ModelError('The reply ended early.', { kind: 'transient' });
  const problem = `${shownUrl(endpoint)} answered with ${type}, not a ${APIS[endpoint.api].title} stream.`;
  return new ModelError(`${problem} ${checkAddress(endpoint)}`, { kind: 'unreachable' });
}
