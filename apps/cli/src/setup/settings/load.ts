import { messageOf, pluralize } from '@helve/core';
import type { Flags } from '../flags.ts';
import { configPath, homePath } from '../locations.ts';
import { readClaudeUserEntries } from './claude.ts';
import { readAnswers, storeAnswer } from './confirmed.ts';
import { describeEntry, withoutSecrets } from './describe.ts';
import { type Entry, kindOf } from './fields.ts';
import { flagEntries } from './flags.ts';
import { readProjectEntries } from './project.ts';
import { readEntries } from './read.ts';
import { Settings } from './settings.ts';
import { compareWithTrusted, readTrusted, storeTrusted } from './trust.ts';
import { Unsupported } from './unsupported.ts';

export interface TrustRequest {
  /** The project's folder. It is absent if the request is about the user's own set-up for other programs. */
  workspace?: string;
  /** Something was accepted before, and these are the changes since. */
  changed: boolean;
  /** What would be allowed or run, one line for each. */
  grants: string[];
}

export interface LoadOptions {
  workspace: string;
  flags: Flags;
  onProblem(text: string): void;
  /** Resolves to undefined if the user dismisses the question. */
  askTrust?(request: TrustRequest): Promise<boolean | undefined>;
  /** Ends the sentence that says how to accept settings that were ignored. */
  howToTrust?: string;
  /** Entries from other kinds of file that need the user's confirmation, made by `contentEntry`. */
  content?: { project: Entry[]; user: Entry[] };
  /** What other kinds of file ask for in vain. It is reported together with what the settings add to it. */
  unsupported?: Unsupported;
}

const WITH_FLAG = 'run with --trust';

/** From the lowest precedence to the highest: `~/.claude`, the user's settings, the project's, then the flags. */
export async function loadSettings(options: LoadOptions): Promise<Settings> {
  const { workspace, flags, onProblem, content, unsupported = new Unsupported() } = options;
  const reporter = { onProblem, unsupported };
  const fromFlags = flagEntries(flags, reporter);
  const own = readEntries(configPath('settings.json'), reporter);
  const imported = [...readClaudeUserEntries(workspace, reporter), ...(content?.user ?? [])];
  const project = [...readProjectEntries(workspace, reporter), ...(content?.project ?? [])];
  const summary = unsupported.summary();
  if (summary) onProblem(summary);

  const fromUser = [...(await confirmedEntries(imported, options)), ...own];
  const fromProject = await trustedEntries(project, fromUser, options);
  const entries = [...fromUser, ...fromProject, ...fromFlags];
  return new Settings(withoutDisabledHooks(withoutDisabledBypass(entries, onProblem), onProblem), fromProject);
}

/** Restrictions apply at once. Anything else was meant for another program, so the user confirms it first. */
async function confirmedEntries(
  entries: Entry[],
  { flags, onProblem, askTrust, howToTrust = WITH_FLAG }: LoadOptions,
): Promise<Entry[]> {
  const grants = entries.filter((entry) => kindOf(entry) !== 'restriction');
  if (!grants.length) return entries;
  const answerTo = readAnswers();
  const pending = grants.filter((entry) => answerTo(entry) !== 'confirmed');
  if (!pending.length) return entries;
  const lines = pending.map((entry) => describeEntry(withoutSecrets(entry), homePath(), '~/'));
  const isSettled = pending.every(answerTo);
  const request = { changed: pending.length < grants.length, grants: lines };
  const isAccepted = flags.trust || (isSettled ? undefined : await askTrust?.(request));
  try {
    if (isAccepted !== undefined) storeAnswer(pending, isAccepted ? 'confirmed' : 'declined');
  } catch (error) {
    onProblem(`Your answer about your own set-up holds for this run, but could not be stored: ${messageOf(error)}`);
  }
  if (isAccepted) return entries;
  const lead = `These settings in your home folder are ignored until you confirm them. To do so, ${howToTrust}.`;
  // Whoever has declined in the terminal has seen the list there.
  onProblem(askTrust && (isSettled || isAccepted === false) ? declinedNotice(pending) : [lead, ...lines].join('\n  '));
  return entries.filter((entry) => !pending.includes(entry));
}

function declinedNotice(declined: Entry[]): string {
  const hooks = declined.filter(({ key }) => key === 'hooks').length;
  const subject = `${pluralize(declined.length, 'setting')} in your home folder${hooks ? `, including ${pluralize(hooks, 'hook')}` : ''}`;
  return `You declined ${subject}. \`helve doctor\` has the list, and --trust accepts it.`;
}

async function trustedEntries(
  current: Entry[],
  fromUser: Entry[],
  { workspace, flags, onProblem, askTrust, howToTrust = WITH_FLAG }: LoadOptions,
): Promise<Entry[]> {
  const trusted = readTrusted(workspace);
  const { inForce, pending } = compareWithTrusted(workspace, { fromUser, current, trusted });
  const wasTrusted = trusted !== undefined;
  if (pending.length && !flags.trust && !(await askTrust?.({ workspace, changed: wasTrusted, grants: pending }))) {
    const lead = wasTrusted
      ? "This project's settings changed since you trusted them, so these changes are ignored"
      : 'This project is not trusted, so these settings are ignored';
    onProblem([`${lead}. To accept them, ${howToTrust}.`, ...pending].join('\n  '));
    return inForce;
  }
  const hasChanged = JSON.stringify(current) !== JSON.stringify(trusted ?? []);
  try {
    if (hasChanged && (wasTrusted || flags.trust || pending.length)) storeTrusted(workspace, current);
  } catch (error) {
    onProblem(`The project is trusted for this run, but that could not be stored: ${messageOf(error)}`);
  }
  return current;
}

function withoutDisabledBypass(entries: Entry[], onProblem: LoadOptions['onProblem']): Entry[] {
  const disabling = entries.find(({ key }) => key === 'permissions.disableBypassPermissionsMode');
  if (!disabling) return entries;
  const isBypass = ({ key, value }: Entry): boolean =>
    key === 'permissions.defaultMode' && value === 'bypassPermissions';
  for (const { source } of entries.filter(isBypass)) {
    onProblem(
      `${source} asks for the mode bypassPermissions. That is ignored, because ${disabling.source} disables it.`,
    );
  }
  return entries.filter((entry) => !isBypass(entry));
}

/** Hooks that another file turns off are named, since their author may still rely on them. */
function withoutDisabledHooks(entries: Entry[], onProblem: LoadOptions['onProblem']): Entry[] {
  const disabling = entries.findLast(({ key }) => key === 'disableAllHooks');
  if (!disabling?.value) return entries;
  const others = entries.filter(({ key, source }) => key === 'hooks' && source !== disabling.source);
  const files = [...new Set(others.map(({ source }) => source))].join(', ');
  if (files) onProblem(`The hooks in ${files} do not run, because ${disabling.source} sets disableAllHooks.`);
  return entries.filter(({ key }) => key !== 'hooks');
}
