import type { Restoration } from '@helve/checkpoint';
import { Prose } from '@helve/ui';
import { parseRestoreFlags } from '../../restore-flags.ts';
import { KeepPicker } from '../dialogs/KeepPicker.tsx';
import type { CommandContext } from './command.ts';

export async function undo(context: CommandContext, argument: string): Promise<void> {
  const { agent, transcript } = context;
  const options = parseRestoreFlags('undo', argument);
  const plan = await agent.undo({ ...options, dryRun: true });
  if (options.dryRun) return showRestoration(context, plan);
  const keep = options.rest ? [] : await chooseFilesToKeep(context, 'undo', plan);
  if (keep) showRestoration(context, await agent.undo({ ...options, keep }));
  else transcript.notice('Nothing was undone.');
}

export async function redo(context: CommandContext, argument: string): Promise<void> {
  showRestoration(context, await context.agent.redo(parseRestoreFlags('redo', argument)));
}

/** Asks only if the plan has files that its commands did not name. Returns undefined if the user cancels. */
export async function chooseFilesToKeep(
  { dialogs }: CommandContext,
  verb: 'undo' | 'rewind',
  { unnamed = [] }: Restoration,
): Promise<string[] | undefined> {
  if (unnamed.length === 0) return [];
  await dialogs.pauseInTyping();
  return dialogs.open((close) => new KeepPicker(verb, unnamed, close));
}

export function showRestoration({ transcript }: CommandContext, { ok, message }: Restoration): void {
  if (ok) transcript.show(<Prose text={message} />);
  else transcript.notice(message, 'warning');
}

/** A dry run's report for a dialog, which has its own heading, and a choice in place of `--force`. */
export function describePlan({ message, conflicts, paths }: Restoration): string {
  if (conflicts) return ['This would overwrite other work:', ...conflicts].join('\n');
  return paths.length > 0 ? message.replace(/^.*/, 'What would happen to the files:') : message;
}
