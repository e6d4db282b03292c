import type { Restoration } from '@helve/checkpoint';
import { Prose } from '@helve/ui';
import { KeepPicker } from '../dialogs/KeepPicker.tsx';
import type { CommandContext } from './command.ts';

export async function undo(context: CommandContext, argument: string): Promise<void> {
  const { agent, transcript } = context;
  const options = parseFlags('undo', argument, ['--dry-run', '--force', '--rest']);
  const plan = await agent.undo({ ...options, dryRun: true });
  if (options.dryRun) return showRestoration(context, plan);
  const keep = options.rest ? [] : await chooseFilesToKeep(context, 'undo', plan);
  if (keep) showRestoration(context, await agent.undo({ ...options, keep }));
  else transcript.notice('Nothing was undone.');
}

export async function redo(context: CommandContext, argument: string): Promise<void> {
  showRestoration(context, await context.agent.redo(parseFlags('redo', argument, ['--dry-run', '--force'])));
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

/** The text for a dialog, where a conflict is forced by a choice and not by a flag. */
export const describePlan = ({ message, conflicts }: Restoration): string =>
  conflicts ? ['This would overwrite other work:', ...conflicts].join('\n') : message;

function parseFlags(command: string, argument: string, known: string[]): Record<'dryRun' | 'force' | 'rest', boolean> {
  const flags = argument.split(/\s+/).filter(Boolean);
  if (flags.some((flag) => !known.includes(flag)))
    throw new Error(`/${command} takes only ${known.join(', ')}. Repeat it for more turns.`);
  return { dryRun: flags.includes('--dry-run'), force: flags.includes('--force'), rest: flags.includes('--rest') };
}
