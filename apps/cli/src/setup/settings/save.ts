import path from 'node:path';
import type { SuggestedRule } from '@helve/core';
import type { PermissionMode } from '@helve/policy';
import { editSettings, withValue } from './edit.ts';
import { type Entry, type Key, kindOf } from './fields.ts';
import { OBJECT_FORM } from './network.ts';
import { LOCAL_SETTINGS } from './project.ts';
import { readTrusted, storeTrusted } from './trust.ts';

const KEYS: Record<SuggestedRule['list'], Key> = {
  allow: 'permissions.allow',
  excludedCommands: 'sandbox.excludedCommands',
};

export function saveRules(workspace: string, rules: readonly SuggestedRule[]): void {
  saveEntries(
    workspace,
    rules.map(({ list, rule }) => ({ key: KEYS[list], value: rule })),
  );
}

export function saveMode(workspace: string, mode: PermissionMode): void {
  saveEntries(workspace, [{ key: 'permissions.defaultMode', value: mode }]);
}

export function saveHost(workspace: string, host: string): void {
  saveEntries(workspace, [{ key: 'sandbox.network.allowedDomains', value: host }]);
  trustEntries(workspace, [OBJECT_FORM]);
}

/** Adds entries to the local settings, keeping its comments. Only those entries become trusted. */
function saveEntries(workspace: string, entries: readonly Pick<Entry, 'key' | 'value'>[]): void {
  const placeOf = (key: Entry['key']): (string | number)[] => [
    ...key.split('.'),
    ...(kindOf({ key }) === 'value' ? [] : [-1]),
  ];
  editSettings(path.join(workspace, LOCAL_SETTINGS), workspace, (original) =>
    entries.reduce((text, { key, value }) => withValue(text, placeOf(key), value), original),
  );
  trustEntries(workspace, entries);
}

function trustEntries(workspace: string, entries: readonly Pick<Entry, 'key' | 'value'>[]): void {
  const file = path.join(workspace, LOCAL_SETTINGS);
  const isReplaced = (old: Entry): boolean =>
    old.source === file && kindOf(old) === 'value' && entries.some(({ key }) => key === old.key);
  const kept = (readTrusted(workspace) ?? []).filter((old) => !isReplaced(old));
  storeTrusted(workspace, [...kept, ...entries.map((entry) => ({ ...entry, source: file }))]);
}
