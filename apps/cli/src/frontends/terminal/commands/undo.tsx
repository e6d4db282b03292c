import { Diff, Prose } from '@helve/ui';
import type { CommandContext, SlashCommand } from './command.ts';

export const undoCommand =
  (direction: 'undo' | 'redo'): SlashCommand['run'] =>
  async ({ agent, transcript }, flag) => {
    const flags = direction === 'undo' ? ['--force', '--rest'] : ['--force'];
    if (flag && !flags.includes(flag))
      throw new Error(`/${direction} takes only ${flags.join(' or ')}. Repeat it for more turns.`);
    const { ok, message } = await agent[direction]({ force: flag === '--force', rest: flag === '--rest' });
    if (ok) transcript.show(<Prose text={message} />);
    else transcript.notice(message, 'warning');
  };

export async function showDiff({ agent, transcript }: CommandContext): Promise<void> {
  const diff = await agent.diff();
  if (diff.trim()) transcript.show(<Diff diff={diff} />);
  else transcript.notice('This conversation has changed nothing.');
}
