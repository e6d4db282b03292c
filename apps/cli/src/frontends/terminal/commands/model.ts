import { EFFORTS } from '@helve/model';
import { safeText } from '@helve/ui';
import type { Choice } from '../dialogs/choices.ts';
import type { DialogFactory } from '../dialogs/dialog.ts';
import { Menu } from '../dialogs/menu.ts';
import type { CommandContext } from './command.ts';

/** `default` leaves the effort to the model. */
export const EFFORT_CHOICES = ['default', ...EFFORTS];

export async function changeModel({ agent, transcript, dialogs }: CommandContext, named: string): Promise<void> {
  const { model: current, connectionAdvice } = agent.status();
  const names = async (): Promise<string[]> => [...(connectionAdvice ? [] : [current]), ...(await agent.listModels())];
  const other = 'Type an id, or one such as openai:ID, google:ID or ollama:ID';
  const model = named || (await dialogs.open(picker('Choose a model', await names(), current, other)));
  if (!model) return;
  await agent.setModel(model);
  const status = agent.status();
  transcript.notice(`The model is now ${status.model}.`);
  if (status.connectionAdvice) transcript.notice(status.connectionAdvice, 'warning');
}

export async function changeEffort({ agent, transcript, dialogs }: CommandContext, named: string): Promise<void> {
  const current = agent.effort ?? 'default';
  const level = named.toLowerCase() || (await dialogs.open(picker('Choose the effort', EFFORT_CHOICES, current)));
  if (!level) return;
  if (!EFFORT_CHOICES.includes(level))
    throw new Error(`There is no effort called ${named}. Use one of: ${EFFORT_CHOICES.join(', ')}.`);
  agent.effort = EFFORTS.find((effort) => effort === level);
  transcript.notice(`The effort is now ${agent.effort ?? "the model's default"}.`);
}

/** With a `placeholder`, the user can also type a name. */
function picker(
  title: string,
  names: string[],
  current: string,
  placeholder?: string,
): DialogFactory<string | undefined> {
  const unique = [...new Set(names)];
  return (close) => {
    const choices = unique.map(
      (name): Choice => ({
        label: safeText(name),
        description: name === current ? 'in use' : undefined,
        choose: () => close(name),
      }),
    );
    if (placeholder) choices.push({ label: 'Another', placeholder, choose: ({ text }) => close(text.trim()) });
    const selected = Math.max(0, unique.indexOf(current));
    return new Menu({
      title,
      choices,
      selected,
      hint: 'Enter to choose · Esc to cancel',
      cancel: () => close(undefined),
    });
  };
}
