import fs from 'node:fs';
import path from 'node:path';
import type { SuggestedRule } from '@helve/core';
import type { PermissionMode } from '@helve/policy';
import { replaceFile } from '@helve/system';
import { applyEdits, modify } from 'jsonc-parser';
import { staysWithin } from '../../agent/project.ts';
import { readDocument } from './document.ts';
import { type Entry, type Key, kindOf, SETTINGS_VERSION } from './fields.ts';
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
  const file = path.join(workspace, LOCAL_SETTINGS);
  const folder = path.dirname(file);
  fs.mkdirSync(folder, { recursive: true });
  if (![folder, file].every((each) => !fs.existsSync(each) || staysWithin(workspace, each))) {
    throw new Error(`${file} is a link that leads out of the project.`);
  }

  const document = readDocument(file);
  let text = document?.root
    ? document.text
    : `${document?.text ?? ''}\n{\n  "version": ${SETTINGS_VERSION}\n}\n`.trimStart();
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  for (const { key, value } of entries) {
    const place = [...key.split('.'), ...(kindOf({ key }) === 'value' ? [] : [-1])];
    text = applyEdits(text, modify(text, place, value, { formattingOptions }));
  }
  replaceFile(file, text);
  if (!document) keepOutOfGit(file);
  trustEntries(workspace, entries);
}

function trustEntries(workspace: string, entries: readonly Pick<Entry, 'key' | 'value'>[]): void {
  const file = path.join(workspace, LOCAL_SETTINGS);
  const isReplaced = (old: Entry): boolean =>
    old.source === file && kindOf(old) === 'value' && entries.some(({ key }) => key === old.key);
  const kept = (readTrusted(workspace) ?? []).filter((old) => !isReplaced(old));
  storeTrusted(workspace, [...kept, ...entries.map((entry) => ({ ...entry, source: file }))]);
}

function keepOutOfGit(file: string): void {
  const ignoreFile = path.join(path.dirname(file), '.gitignore');
  if (!fs.lstatSync(ignoreFile, { throwIfNoEntry: false }))
    fs.writeFileSync(ignoreFile, `/.gitignore\n/${path.basename(file)}\n`);
}
