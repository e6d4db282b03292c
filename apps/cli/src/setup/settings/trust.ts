import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '@helve/core';
import { replaceFile } from '@helve/system';
import { UserError } from '../../agent/errors.ts';
import { isGuardEvent } from '../../agent/hooks/types.ts';
import { workspaceId } from '../../agent/workspace-id.ts';
import { workspaceKey } from '../../agent/workspace-key.ts';
import { dataPath } from '../locations.ts';
import { describeEntry } from './describe.ts';
import { type Entry, kindOf, memberOf } from './fields.ts';

const TRUST_VERSION = 1;
const PARENT_SEGMENT = /(?<![\w.])\.\.(?![\w.])/;

const fileOf = (workspace: string): string =>
  dataPath('trust', `${workspaceKey(workspaceId(workspace, dataPath()))}.json`);

/** The project's entries as the user last trusted them. Undefined if they never did. */
export function readTrusted(workspace: string): Entry[] | undefined {
  const file = fileOf(workspace);
  if (!fs.existsSync(file)) return undefined;
  try {
    const { version, entries, workspace: trustedAt = workspace } = JSON.parse(fs.readFileSync(file, 'utf8'));
    if (version !== TRUST_VERSION) throw new Error(`its version is ${version}, and this Helve reads ${TRUST_VERSION}`);
    if (!Array.isArray(entries)) throw new Error('it lists no entries');
    return trustedAt === workspace ? entries : relocate(entries, trustedAt, workspace);
  } catch (error) {
    throw new UserError(
      `${file} cannot be read: ${messageOf(error)}. Upgrade Helve, or remove it and trust the project again.`,
    );
  }
}

/**
 * Trusted entries as they apply to the same project at another path. A grant that contains `..` would reach other
 * files from there, so it must be confirmed again.
 */
export function relocate(entries: readonly Entry[], from: string, to: string): Entry[] {
  return entries
    .filter((entry) => kindOf(entry) === 'restriction' || !PARENT_SEGMENT.test(JSON.stringify(entry.value)))
    .map((entry) => ({ ...entry, source: path.join(to, path.relative(from, entry.source)) }));
}

export function storeTrusted(workspace: string, entries: readonly Entry[]): void {
  replaceFile(fileOf(workspace), `${JSON.stringify({ version: TRUST_VERSION, workspace, entries }, null, 2)}\n`);
}

interface Comparison {
  /** The entries that apply until the user confirms the rest. It is never looser than what they trusted. */
  inForce: Entry[];
  /** What the user would be confirming, one line for each entry. */
  pending: string[];
}

/** The values of the settings that guard, from the strictest to the loosest, and the default of each. */
const STRICTNESS: Partial<Record<Entry['key'], { order: unknown[]; unset: unknown }>> = {
  'permissions.defaultMode': {
    order: ['plan', 'dontAsk', 'default', 'acceptEdits', 'auto', 'bypassPermissions'],
    unset: 'default',
  },
  'sandbox.mode': { order: ['require', 'auto', 'off'], unset: 'auto' },
  'sandbox.network': { order: [false, 'ask', true], unset: 'ask' },
  'sandbox.bridgePorts': { order: [false, true], unset: true },
  disableAllHooks: { order: [false, true], unset: false },
};

/** Whether taking a trusted entry away, so that only the `others` apply, could allow more. */
function isRestricting(entry: Entry, others: readonly Entry[]): boolean {
  // Without its provider, a model's requests would go to another server.
  if (entry.key === 'providers') return true;
  if (entry.key === 'hooks') return isGuardEvent(entry.name);
  const strictness = STRICTNESS[entry.key];
  if (!strictness) return ['restriction', 'value'].includes(kindOf(entry));
  const { order, unset } = strictness;
  return order.indexOf(entry.value) < order.indexOf(others.findLast(({ key }) => key === entry.key)?.value ?? unset);
}

export function compareWithTrusted(
  workspace: string,
  { fromUser, current, trusted = [] }: { fromUser: Entry[]; current: Entry[]; trusted?: Entry[] },
): Comparison {
  const [isCurrent, isTrusted] = [memberOf(current), memberOf(trusted)];
  const added = current.filter((entry) => kindOf(entry) !== 'restriction' && !isTrusted(entry));
  const others = [...fromUser, ...trusted.filter(isCurrent)];
  const kept = trusted.filter((entry) => !isCurrent(entry) && isRestricting(entry, others));
  const dropped = kept.filter((entry) => entry.key === 'hooks' || !added.some(({ key }) => key === entry.key));
  if (!added.length && !dropped.length) return { inForce: current, pending: [] };
  return {
    inForce: [
      ...trusted.filter((entry) => (kindOf(entry) === 'value' && isCurrent(entry)) || kept.includes(entry)),
      ...current.filter((entry) => kindOf(entry) !== 'value' && !added.includes(entry)),
    ],
    pending: [
      ...added.map((entry) => describeEntry(entry, workspace)),
      ...dropped.map((entry) => `no longer ${describeEntry(entry, workspace)}`),
    ],
  };
}
