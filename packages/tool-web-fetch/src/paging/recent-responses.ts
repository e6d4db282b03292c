import type { FetchResponse } from '@helve/core';
import { KEPT_RESPONSE_MS, MAX_KEPT_RESPONSES } from '../constants.ts';

/** Keeps the last few long responses, so that their later pages need no download and their offsets do not move. */
export class RecentResponses {
  readonly #entries = new Map<string, { response: FetchResponse; expiry: ReturnType<typeof setTimeout> }>();

  get(key: string): FetchResponse | undefined {
    return this.#entries.get(key)?.response;
  }

  keep(key: string, response: FetchResponse): void {
    this.forget(key);
    this.#entries.set(key, { response, expiry: setTimeout(() => this.forget(key), KEPT_RESPONSE_MS).unref() });
    for (const older of [...this.#entries.keys()].slice(0, -MAX_KEPT_RESPONSES)) this.forget(older);
  }

  forget(key: string): void {
    clearTimeout(this.#entries.get(key)?.expiry);
    this.#entries.delete(key);
  }
}
