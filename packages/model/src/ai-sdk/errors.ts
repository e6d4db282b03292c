import {
  APICallError,
  InvalidResponseDataError,
  TypeValidationError,
  UnsupportedFunctionalityError,
} from '@ai-sdk/provider';
import { isObject, parseJson } from '@helve/system';
import { brokenStreamError, type Rejection, rejectionError } from '../diagnose.ts';
import type { Endpoint } from '../endpoint.ts';
import { ModelError } from '../errors.ts';

export function diagnose(error: unknown, endpoint: Endpoint, model: string): ModelError {
  if (error instanceof ModelError) return error;
  if (UnsupportedFunctionalityError.isInstance(error))
    return new ModelError(`${error.message} Use another --model, or start a new conversation.`, { kind: 'fatal' });
  const rejection = rejectionOf(error);
  if (rejection) return rejectionError(rejection, endpoint, model);
  return brokenStreamError((APICallError.isInstance(error) && error.cause) || error);
}

/** The chat completions package reports a stream that has no finish reason in this way. */
export const isEarlyEnd = (error: unknown): boolean =>
  InvalidResponseDataError.isInstance(error) && error.data === undefined;

function rejectionOf(error: unknown): Rejection | undefined {
  if (APICallError.isInstance(error)) {
    const { statusCode: status = 0, responseBody: body = '', responseHeaders } = error;
    if (status < 300) return undefined;
    // Gemini's compatible API puts its error in a list.
    const [parsed] = [parseJson(body)].flat();
    const fields = fieldsOf(isObject(parsed) ? (parsed.error ?? parsed) : body);
    return { ...fields, message: fields.message || error.message, status, body, headers: new Headers(responseHeaders) };
  }
  // The package does not accept an event whose error is a string or has no message.
  if (TypeValidationError.isInstance(error)) return isObject(error.value) ? rejectionOf(error.value.error) : undefined;
  // An error in mid-stream is the server's own object, or the package's copy of its fields.
  const isFromServer =
    typeof error === 'string' || (isObject(error) && (!(error instanceof Error) || 'statusCode' in error));
  if (!isFromServer) return undefined;
  const fields = fieldsOf(error);
  return { ...fields, body: JSON.stringify(error instanceof Error ? fields : error) };
}

function fieldsOf(error: unknown): Omit<Rejection, 'body'> {
  if (!isObject(error)) return { message: String(error) };
  const { message = error.detail, type, code, statusCode = code } = error;
  const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
  const status = typeof statusCode === 'number' && statusCode >= 400 && statusCode < 600 ? statusCode : undefined;
  // OpenRouter says only "Provider returned error", and gives the cause apart.
  const cause = isObject(error.metadata) && text(error.metadata.raw);
  return { status, type: text(type), code: text(code), message: [text(message), cause].filter(Boolean).join(': ') };
}
