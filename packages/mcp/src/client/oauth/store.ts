import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { acquireLock, attempt, isObject, LockHeldError, parseJson, replaceFile, sha256 } from '@helve/system';
import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
  OAuthTokens,
} from '@modelcontextprotocol/client';

const VERSION = 1;
const LOCK_RETRY_MS = 50;

/** The tokens of a login, and everything that is needed to refresh them where they were issued. */
export interface Grant {
  tokens: OAuthTokens;
  client: OAuthClientInformationMixed;
  authorizationServerUrl: string;
  metadata?: AuthorizationServerMetadata;
  resource?: string;
}

/** What the server asked for when it refused a request. The next login asks for it. */
export interface Challenge {
  scope?: string;
  resourceMetadataUrl?: string;
}

export interface StoredLogin {
  grant?: Grant;
  challenge?: Challenge;
}

/** One server's login, in a private file. It belongs to the URL, so another server of the same name gets no token. */
export class LoginStore {
  readonly #url: string;
  readonly #folder: string;
  readonly #key: string;
  readonly #file: string;

  constructor(folder: string, url: string) {
    this.#url = new URL(url).href;
    this.#folder = folder;
    this.#key = sha256(this.#url).slice(0, 32);
    this.#file = path.join(folder, `${this.#key}.json`);
  }

  read(): StoredLogin {
    if (!fs.existsSync(this.#file)) return {};
    const stored = parseJson(fs.readFileSync(this.#file, 'utf8'));
    if (isObject(stored) && stored.version === VERSION && stored.url === this.#url) return stored;
    throw new Error(
      `Its login in ${this.#file} is damaged, or from a newer version. Upgrade, or log out and in again.`,
    );
  }

  update(change: StoredLogin): void {
    const stored = { version: VERSION, url: this.#url, ...this.read(), ...change };
    replaceFile(this.#file, `${JSON.stringify(stored, null, 2)}\n`);
  }

  /** False if there was no login. A damaged file counts as one. */
  remove(): boolean {
    const existed = attempt(() => this.read().grant !== undefined) ?? true;
    fs.rmSync(this.#file, { force: true });
    return existed;
  }

  /** Waits for the lock, and returns the function that releases it. */
  async lock(): Promise<() => void> {
    for (;;) {
      try {
        return acquireLock(path.join(this.#folder, 'locks'), this.#key);
      } catch (error) {
        if (!(error instanceof LockHeldError)) throw error;
        await sleep(LOCK_RETRY_MS * (1 + Math.random()));
      }
    }
  }
}
