// What the user has confirmed of the set-up that they made for other programs, such as the one in `~/.claude`.
import fs from 'node:fs';
import { messageOf } from '@helve/core';
import { replaceFile, sha256 } from '@helve/system';
import { UserError } from '../../agent/errors.ts';
import { dataPath } from '../locations.ts';
import { type Entry, identityOf } from './fields.ts';

const ANSWERS_VERSION = 1;

type Answer = 'confirmed' | 'declined';

const fileOf = (): string => dataPath('trust', 'user.json');

/** Only hashes are stored, because these entries often hold tokens. */
const hashOf = (entry: Entry): string => sha256(identityOf(entry));

/** Returns a function that gives the user's answer about an entry. A confirmation outranks an earlier refusal. */
export function readAnswers(): (entry: Entry) => Answer | undefined {
  const hashes = readHashes();
  return (entry) => (['confirmed', 'declined'] as const).find((answer) => hashes[answer].has(hashOf(entry)));
}

export function storeAnswer(entries: readonly Entry[], answer: Answer): void {
  const hashes = readHashes();
  for (const entry of entries) hashes[answer].add(hashOf(entry));
  const stored = { version: ANSWERS_VERSION, confirmed: [...hashes.confirmed], declined: [...hashes.declined] };
  replaceFile(fileOf(), `${JSON.stringify(stored, null, 2)}\n`);
}

function readHashes(): Record<Answer, Set<string>> {
  const file = fileOf();
  if (!fs.existsSync(file)) return { confirmed: new Set(), declined: new Set() };
  try {
    const { version, confirmed, declined } = JSON.parse(fs.readFileSync(file, 'utf8'));
    if (version !== ANSWERS_VERSION) {
      throw new Error(`its version is ${version}, and this Helve reads ${ANSWERS_VERSION}`);
    }
    return { confirmed: new Set(confirmed), declined: new Set(declined) };
  } catch (error) {
    throw new UserError(`${file} cannot be read: ${messageOf(error)}. Upgrade Helve, or remove it and confirm again.`);
  }
}
