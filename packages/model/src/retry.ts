import { type Diagnosis, ModelError } from './errors.ts';

const RETRIES: Partial<Record<Diagnosis['kind'], number>> = { transient: 8, unreachable: 3 };
const BACK_OFF_MS = { first: 500, longest: 30_000 };
const LONGEST_RETRY_AFTER_MS = 10 * 60_000;

/** How long to wait after this attempt failed. Throws if the request should not be tried again. */
export function retryDelay(attempt: number, error: ModelError): number {
  const { diagnosis, message } = error;
  const retries = RETRIES[diagnosis.kind];
  if (!retries) throw error;
  if (attempt > retries) throw new ModelError(`${message} Gave up after ${attempt} tries.`, { kind: 'fatal' });
  const requested = diagnosis.kind === 'transient' ? diagnosis.retryAfterMs : undefined;
  if (requested !== undefined && requested > LONGEST_RETRY_AFTER_MS) {
    throw new ModelError(`${message} Try again in ${Math.ceil(requested / 60_000)} minutes.`, { kind: 'fatal' });
  }
  const backOff = Math.min(BACK_OFF_MS.first * 2 ** (attempt - 1), BACK_OFF_MS.longest);
  return Math.ceil(requested ?? backOff * (1 - Math.random() / 4));
}
