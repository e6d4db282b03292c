import { totalTokens } from '@helve/model';
import { count } from '@helve/ui';
import type { ConversationSummary } from '../../../agent/conversation/store.ts';
import type { DialogFactory } from '../dialogs/dialog.ts';
import { Menu } from '../dialogs/menu.ts';
import { age, formatCost, singleRow } from '../format.ts';
import { replay } from '../transcript/replay.ts';
import type { CommandContext } from './command.ts';
import { offerAttemptFiles } from './rewind.ts';

const LISTED_CONVERSATIONS = 50;
const TITLE_COLUMNS = 60;
const SUBAGENT_COLUMNS = 32;

export function showCost({ agent, transcript }: CommandContext): void {
  const { usage, context, costUsd, model } = agent.status();
  const tokens = (amount: number): string => count(amount, 'token');
  const entries = [
    ['Cost', costUsd === undefined ? `Unknown. Give the price of ${model} in the settings.` : formatCost(costUsd)],
    ['Input', tokens(usage.input_tokens)],
    ['Cache reads', tokens(usage.cache_read_input_tokens)],
    ['Cache writes', tokens(usage.cache_creation_input_tokens)],
    ['Output', tokens(usage.output_tokens)],
    ['Context', tokens(context.used) + (context.window ? ` in a window of ${tokens(context.window)}` : '')],
  ] as const;
  const subagents = agent.subagentUsage().map((each): [string, string] => {
    const task = singleRow(each.description, SUBAGENT_COLUMNS);
    return ['Subagent', `${task}: ${tokens(totalTokens(each.usage))}, ${formatCost(each.costUsd)}`];
  });
  transcript.showDefinitions([...entries, ...subagents]);
}

export function clear({ agent, transcript }: CommandContext): void {
  agent.clear();
  transcript.recent.length = 0;
  transcript.notice('This is a new conversation. /resume returns to the previous one.');
}

export async function resume(context: CommandContext, named: string): Promise<void> {
  const { agent, transcript, dialogs } = context;
  const others = named ? [] : agent.conversations().filter(({ id }) => id !== agent.status().conversationId);
  if (!named && others.length === 0) return transcript.notice('This project has no other conversation.');
  const id = named || (await dialogs.open(picker(others)));
  if (!id) return;
  agent.resume(id);
  replay(agent.history(), transcript);
  await offerAttemptFiles(context);
}

function picker(conversations: ConversationSummary[]): DialogFactory<string | undefined> {
  return (close) =>
    new Menu({
      title: 'Resume a conversation',
      note: conversations.length > LISTED_CONVERSATIONS ? 'helve sessions lists more' : '',
      choices: conversations.slice(0, LISTED_CONVERSATIONS).map(({ id, title, updatedAt }) => ({
        label: singleRow(title, TITLE_COLUMNS),
        description: age(updatedAt),
        choose: () => close(id),
      })),
      hint: 'Enter to resume · Esc to cancel',
      cancel: () => close(undefined),
    });
}
