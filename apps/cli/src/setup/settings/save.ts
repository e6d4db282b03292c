import fs from 'node:fs';
import path from 'node:path';
import type { SuggestedRule } from '@helve/core';
import { replaceFile } from '@helve/system';
import { applyEdits, modify } from 'jsonc-parser';
import { staysWithin } from '../../agent/project.ts';
import { readDocument } from './document.ts';
import { type Key, SETTINGS_VERSION } from './fields.ts';
import { LOCAL_SETTINGS } from './project.ts';
import { readTrusted, storeTrusted } from './trust.ts';

const KEYS: Record<SuggestedRule['list'], Key> = {
  allow: 'permissions.allow',
  excludedCommands: 'sandbox.excludedCommands',
};

/** Adds rules to the local settings, keeping its comments. Only those rules become trusted. */
export function saveRules(workspace: string, rules: readonly SuggestedRule[]): void {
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
  for (const { list, rule } of rules) {
    text = applyEdits(text, modify(text, [...KEYS[list].split('.'), -1], rule, { formattingOptions }));
  }
  replaceFile(file, text);
  if (!document) keepOutOfGit(file);

  const entries = rules.map(({ list, rule }) => ({ key: KEYS[list], value: rule, source: file }));
  storeTrusted(workspace, [...(readTrusted(workspace) ?? []), ...entries]);
}

function keepOutOfGit(file: string): void {
  const ignoreFile = path.join(path.dirname(file), '.gitignore');
  if (!fs.lstatSync(ignoreFile, { throwIfNoEntry: false }))
    fs.writeFileSync(ignoreFile, `/.gitignore\n/${path.basename(file)}\n`);
}
