import path from 'node:path';
import type { Hooks } from '../agent/hooks/hooks.ts';
import type { Hook } from '../agent/hooks/types.ts';
import type { Notices } from '../agent/notices.ts';
import type { Entry } from './settings/fields.ts';
import { anchoredAt } from './settings/path-rules.ts';
import type { Settings } from './settings/settings.ts';

/** The code that runs hooks is loaded only if any are set. */
export async function loadHooks(settings: Settings, workspace: string, notices: Notices): Promise<Hooks | undefined> {
  const hooks = settings.under('hooks').map((entry) => hookOf(entry, settings, workspace));
  return hooks.length ? new (await import('../agent/hooks/hooks.ts')).Hooks(hooks, workspace, notices) : undefined;
}

function hookOf(entry: Entry, settings: Settings, workspace: string): Hook {
  const isFromProject = settings.isFromProject(entry);
  // The user's hooks run outside the sandbox, where a project's PATH must not choose their programs.
  const variables = settings.under('env').filter((each) => isFromProject || !settings.isFromProject(each));
  const env = Object.fromEntries(variables.map(({ name, value }) => [name, String(value)]));
  const hook: Hook = { ...Object(entry.value), event: entry.name, isFromProject, env };
  const folder = path.resolve(entry.source, '../..');
  if (!isFromProject || folder === workspace) return hook;
  return { ...hook, folder, if: hook.if && anchoredAt(folder, hook.if) };
}
