import { join } from 'node:path';
import { expandHome, type Inspector } from '@helve/core/guard';
import type { BaseFolders } from './paths/locations.ts';
import { CREDENTIAL_STORES, REGISTRY_SETTINGS } from './paths/sensitive.ts';
import { RuleSet } from './rules/rule-set.ts';
import type { CallInfo, PolicyOptions, SandboxRules } from './types.ts';

/** The workspace's folders, rules and settings, which every check needs. All paths are real paths. */
export interface PolicyContext extends BaseFolders, Pick<PolicyOptions, 'oldBashVersion'> {
  inspector: Inspector;
  rules: RuleSet;
  env: NonNullable<PolicyOptions['env']>;
  /** The workspace and the added folders. */
  folders: readonly string[];
  /** Folders that can be read without a question, but not written. */
  readableFolders: readonly string[];
  /** Additional paths that sandboxed commands may write. */
  writablePaths: readonly string[];
  /** Credential stores, and Helve's own settings and conversations. They are resolved on first use. */
  credentialStores(): readonly string[];
  network: NonNullable<SandboxRules['network']>;
}

/** The workspace's context together with the details of one tool call. */
export interface PolicyCallContext extends PolicyContext, CallInfo {
  /** The sandbox enforces plan mode on this line, so it is judged with `mode` set to `default`. */
  isConfinedByPlanMode?: boolean;
}

/** The rule that allows the tool as a whole. */
export const ruleAllowingTool = ({ rules, isAllowedByHook }: PolicyCallContext, tool: string): string | undefined =>
  rules.forTool('allow', tool) ?? (isAllowedByHook ? 'of a hook' : undefined);

export function createPolicyContext(options: PolicyOptions): PolicyContext {
  const { workspace, home, tempDir, inspector, permissions = {}, sandbox = {}, privatePaths = [] } = options;
  const baseFolders = { workspace, home, tempDir };
  const realPath = (path: string): string => inspector.realPath(expandHome(path, home), workspace);
  const rules = new RuleSet(baseFolders, realPath);
  for (const list of ['allow', 'ask', 'deny'] as const)
    for (const rule of permissions[list] ?? []) rules.add(list, rule);
  for (const pattern of sandbox.excludedCommands ?? []) rules.add('excludedCommands', pattern);
  const stores = sandbox.network === true ? CREDENTIAL_STORES : [...CREDENTIAL_STORES, ...REGISTRY_SETTINGS];
  let credentialStores: string[] | undefined;
  return {
    ...baseFolders,
    inspector,
    rules,
    env: options.env ?? {},
    oldBashVersion: options.oldBashVersion,
    folders: [workspace, ...(permissions.additionalDirectories ?? []).map(realPath)],
    readableFolders: (options.readableFolders ?? []).map(realPath),
    writablePaths: (sandbox.writablePaths ?? []).map(realPath),
    credentialStores: () =>
      (credentialStores ??= [...new Set([...stores.map((store) => join(home, store)), ...privatePaths].map(realPath))]),
    network: sandbox.network ?? false,
  };
}
