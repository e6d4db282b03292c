// Decides which files are treated as secrets, and which rules give access to them.

import { isWithin } from '@helve/core';
import type { PolicyContext } from '../context.ts';
import { hasSecretName } from '../paths/sensitive.ts';
import type { FileAccess, PathRule } from '../rules/rule-set.ts';
import type { PathTarget } from './resolve.ts';

/** If the workspace is inside a credential store, its files are not treated as secrets for that reason. */
const looksSecret = (path: string, { credentialStores, workspace }: PolicyContext): boolean =>
  hasSecretName(path) ||
  /^\/proc\/.+\/environ$/.test(path) ||
  credentialStores().some(
    (store) => isWithin(path, store) && !(isWithin(workspace, store) && isWithin(path, workspace)),
  );

/** A folder with a secret file's name, such as a Python environment in `.env`, is not treated as a secret. */
export function isSecret({ real, spellings }: PathTarget, context: PolicyContext): boolean {
  if (isWithin(real, context.tempDir) || !spellings.some((name) => looksSecret(name, context))) return false;
  return !spellings.some(hasSecretName) || context.inspector.kindOf(real) !== 'folder';
}

/** Only a rule that specifically names secrets gives access to one: `Read(.env*)` does, but `Read(**)` does not. */
export function ruleAllowingSecret(
  access: FileAccess,
  { real, spellings }: PathTarget,
  context: PolicyContext,
): PathRule | undefined {
  const isAboutSecrets = (sample: string): boolean => spellings.includes(sample) || looksSecret(sample, context);
  return context.rules.forPath('allow', access, [real]).find(({ samples }) => samples.some(isAboutSecrets));
}

/** Whether a search must leave out the file at this real path. */
export function isHidden(path: string, context: PolicyContext): boolean {
  const target = { real: path, spellings: [path] };
  if (context.rules.forPath('deny', 'read', [path]).length > 0) return true;
  if (context.rules.forPath('ask', 'read', [path]).length > 0) return true;
  return isSecret(target, context) && !ruleAllowingSecret('read', target, context);
}
