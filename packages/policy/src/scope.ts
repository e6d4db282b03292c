import { join } from 'node:path';
import type { Inspector } from '@helve/core/guard';
import { expandHome, type Places } from './paths/places.ts';
import { CREDENTIAL_STORES } from './paths/sensitive.ts';
import { Rulebook } from './rules/rulebook.ts';
import type { CallInfo, PolicyOptions } from './types.ts';

/** What every judgement works from. All paths are real. */
export interface Scope extends Places {
  inspector: Inspector;
  rules: Rulebook;
  /** The workspace and the added folders. */
  folders: readonly string[];
  /** Further paths that sandboxed commands may write. */
  writablePaths: readonly string[];
  /** Credential stores, and Helve's own settings and conversations. They are resolved on first use. */
  stores(): readonly string[];
  network: boolean;
}

/** The scope, for one call. */
export type CallScope = Scope & CallInfo;

export function createScope(options: PolicyOptions): Scope {
  const { workspace, home, tempDir, inspector, permissions = {}, sandbox = {}, privatePaths = [] } = options;
  const places = { workspace, home, tempDir };
  const realPath = (path: string): string => inspector.realPath(expandHome(path, home), workspace);
  const rules = new Rulebook(places, realPath);
  for (const list of ['allow', 'ask', 'deny'] as const)
    for (const rule of permissions[list] ?? []) rules.add(list, rule);
  for (const pattern of sandbox.excludedCommands ?? []) rules.add('excludedCommands', pattern);
  let stores: string[] | undefined;
  return {
    ...places,
    inspector,
    rules,
    folders: [workspace, ...(permissions.additionalDirectories ?? []).map(realPath)],
    writablePaths: (sandbox.writablePaths ?? []).map(realPath),
    stores: () =>
      (stores ??= [
        ...new Set([...CREDENTIAL_STORES.map((store) => join(home, store)), ...privatePaths].map(realPath)),
      ]),
    network: sandbox.network ?? false,
  };
}
