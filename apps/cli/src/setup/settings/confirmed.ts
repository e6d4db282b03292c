// What the user has confirmed of the set-up that they made for other programs, such as the one in `~/.claude`.
import fs from 'node:fs';
import { messageOf } from '@helve/core';
import { replaceFile } from '@helve/system';
import { UserError } from '../../agent/errors.ts';
import { dataPath } from '../locations.ts';
import { type Entry, identityOf } from './fields.ts';

const CONFIRMED_VERSION = 1;

const fileOf = (): string => dataPath('trust', 'user.json');

/** Only hashes are stored, because these entries often hold tokens. */
export const hashOf = (entry: Entry): string => new Bun.CryptoHasher('sha256').update(identityOf(entry)).digest('hex');

export function readConfirmed(): Set<string> {
  const file = fileOf();
  if (!fs.existsSync(file)) return new Set();
  try {
    const { version, hashes } = JSON.parse(fs.readFileSync(file, 'utf8'));
    if (version !== CONFIRMED_VERSION) {
      throw new Error(`its version is ${version}, and this Helve reads ${CONFIRMED_VERSION}`);
    }
    return new Set(hashes);
  } catch (error) {
    throw new UserError(`${file} cannot be read: ${messageOf(error)}. Upgrade Helve, or remove it and confirm again.`);
  }
}

export function storeConfirmed(entries: readonly Entry[]): void {
  const hashes = [...new Set([...readConfirmed(), ...entries.map(hashOf)])];
  replaceFile(fileOf(), `${JSON.stringify({ version: CONFIRMED_VERSION, hashes }, null, 2)}\n`);
}
