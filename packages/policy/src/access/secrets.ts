// Decides which files are treated as secrets, and which rules give access to them.

import { isWithin } from '@helve/core/guard';
import type { PolicyContext } from '../context.ts';
import { hasSecretName } from '../paths/sensitive.ts';
import type { FileAccess, PathRule } from '../rules/rule-set.ts';
import type { PathTarget } from './resolve.ts';

/** If the workspace or a readable folder is inside a credential store, its files are not secrets for that reason. */
const looksSecret = (path: string, { credentialStores, workspace, readableFolders }: PolicyContext): boolean =>
  hasSecretName(path) ||
  /^\/proc\/.+\/environ$/.test(path) ||
  credentialStores().some(
    (store) =>
      isWithin(path, store) &&
      ![workspace, ...readableFolders].some((folder) => isWithin(folder, store) && isWithin(path, folder)),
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

export function restrictionOnReading(target: PathTarget, context: PolicyContext): 'rule' | 'secret' | undefined {
  const isCovered = (list: 'deny' | 'ask'): boolean => context.rules.forPath(list, 'read', target.spellings).length > 0;
  if (isCovered('deny') || isCovered('ask')) return 'rule';
  return isSecret(target, context) ? 'secret' : undefined;
}

/** Whether a search must leave out the file at this real path. */
export function isHidden(path: string, context: PolicyContext): boolean {
  const target = { real: path, spellings: [path] };
  const restriction = restrictionOnReading(target, context);
  return restriction === 'rule' || (restriction === 'secret' && !ruleAllowingSecret('read', target, context));
}
