import type { BaseAnthropic } from '@anthropic-ai/sdk';
import { messageOf } from '@helve/core';
import { brokenStreamError, connectionError, rejectionError } from '../diagnose.ts';
import type { Endpoint } from '../endpoint.ts';
import { ModelError } from '../errors.ts';

export function diagnose(error: unknown, client: BaseAnthropic, endpoint: Endpoint, model: string): ModelError {
  if (error instanceof ModelError) return error;
  // A cloud's client can have its own copy of the SDK, and so its own error classes.
  const { APIError, APIConnectionError } = client.constructor as typeof BaseAnthropic;
  const cause = error instanceof Error ? (error.cause ?? error) : error;
  // The clouds' SDKs report missing credentials as a failure to connect.
  if (
    endpoint.api !== 'anthropic' &&
    !(error instanceof APIError && error.status) &&
    /credentials/i.test(messageOf(error))
  )
    return setupError(cause, endpoint);
  if (error instanceof APIConnectionError) return connectionError(cause, endpoint);
  if (!(error instanceof APIError)) return brokenStreamError(error);
  const rejection = {
    status: error.status,
    type: error.type ?? undefined,
    code: error.errorCode ?? undefined,
    message: error.apiMessage ?? error.message,
    body: JSON.stringify(error.error ?? error.message),
    headers: error.headers,
  };
  return rejectionError(rejection, endpoint, model);
}

export function setupError(cause: unknown, { api, keySource, urlSource }: Endpoint): ModelError {
  const problem = `Cannot use ${api}: ${messageOf(cause).replace(/\.$/, '')}.`;
  return new ModelError(`${problem} Check ${keySource}, and ${urlSource}.`, { kind: 'fatal' });
}
