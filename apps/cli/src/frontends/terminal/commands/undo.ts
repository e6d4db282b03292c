import type { Restoration } from '@helve/checkpoint';
import { runRedo, runUndo } from '../../undo.ts';
import { KeepPicker } from '../dialogs/KeepPicker.tsx';
import type { CommandContext } from './command.ts';

export async function undo(context: CommandContext, argument: string): Promise<void> {
  const { agent, transcript, dialogs } = context;
  const result = await runUndo(agent, argument, (files) =>
    dialogs.open((close) => new KeepPicker('undo', files, close)),
  );
  if (result) showRestoration(context, result);
  else transcript.notice('Nothing was undone.');
}

export async function redo(context: CommandContext, argument: string): Promise<void> {
  showRestoration(context, await runRedo(context.agent, argument));
}

export function showRestoration({ transcript }: CommandContext, { ok, message }: Restoration): void {
  if (ok) transcript.showText(message);
  else transcript.notice(message, 'warning');
}
