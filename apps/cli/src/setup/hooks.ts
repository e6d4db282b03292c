import type { Hooks } from '../agent/hooks/hooks.ts';
import type { Hook } from '../agent/hooks/types.ts';
import type { Notices } from '../agent/notices.ts';
import type { Entry } from './settings/fields.ts';
import type { Settings } from './settings/settings.ts';

/** The code that runs hooks is loaded only if any are set. */
export async function loadHooks(settings: Settings, workspace: string, notices: Notices): Promise<Hooks | undefined> {
  const entries = settings.under('hooks');
  if (!entries.length || settings.value('disableAllHooks')) return undefined;
  const hooks = entries.map((entry) => {
    const isFromProject = settings.isFromProject(entry);
    // The user's hooks run outside the sandbox, where a project's PATH must not choose their programs.
    const variables = settings.under('env').filter((each) => isFromProject || !settings.isFromProject(each));
    return { ...Object(entry.value), event: entry.name, isFromProject, env: environmentOf(variables) } as Hook;
  });
  return new (await import('../agent/hooks/hooks.ts')).Hooks(hooks, workspace, notices);
}

const environmentOf = (entries: readonly Entry[]): Record<string, string> =>
  Object.fromEntries(entries.map(({ name, value }) => [name, String(value)]));
