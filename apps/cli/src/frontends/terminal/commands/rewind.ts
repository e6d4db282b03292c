import type { Restoration } from '@helve/checkpoint';
import { count, style } from '@helve/ui';
import { proseRows, truncateRow } from '@helve/ui/internal';
import type { PastRequest } from '../../../agent/conversation/model-context.ts';
import type { RewindOptions } from '../../../agent/types.ts';
import type { DialogFactory } from '../dialogs/dialog.ts';
import { KeepPicker } from '../dialogs/KeepPicker.tsx';
import { Menu } from '../dialogs/menu.ts';
import { RequestPicker, requestLine } from '../dialogs/RequestPicker.tsx';
import { shownPath } from '../format.ts';
import { describePlan } from '../review/changes.tsx';
import type { CommandContext } from './command.ts';
import { showRestoration } from './undo.ts';

const SHORT_ID_LENGTH = 8;

export async function rewind(context: CommandContext): Promise<void> {
  const { agent, transcript, dialogs } = context;
  const requests = agent.requests();
  if (requests.length === 0) return transcript.notice('There is no request to rewind to yet.');
  for (let selected = requests.length - 1; ; ) {
    const request = await dialogs.open<PastRequest | undefined>(
      (close) => new RequestPicker(requests, selected, close),
    );
    if (!request) return transcript.notice('Nothing was rewound.');
    selected = request.index;
    const plan = await agent.rewind(selected, { restore: 'files', dryRun: true });
    const choice = await dialogs.open(restoreMenu(request, requests.length - selected, plan));
    if (!choice) continue;
    const unnamed = choice.restore === 'conversation' ? [] : (plan.unnamed ?? []);
    const keep =
      unnamed.length === 0
        ? []
        : await dialogs.open<string[] | undefined>((close) => new KeepPicker('rewind', unnamed, close));
    if (keep) return rewindTo(context, request, { ...choice, keep });
  }
}

async function rewindTo(context: CommandContext, request: PastRequest, options: RewindOptions): Promise<void> {
  const { agent, transcript, returnToInput } = context;
  const abandoned = agent.status().conversationId.slice(0, SHORT_ID_LENGTH);
  const result = await agent.rewind(request.index, options);
  if (result.message) showRestoration(context, result);
  if (!result.ok) return;
  transcript.notice(
    options.restore === 'files'
      ? 'The conversation is unchanged. /redo brings the files back.'
      : `The conversation is back to before request ${request.index + 1}.\n/resume ${abandoned} returns to the attempt that you left, with its files.`,
  );
  returnToInput([request.text]);
}

function restoreMenu(
  request: PastRequest,
  requests: number,
  plan: Restoration,
): DialogFactory<RewindOptions | undefined> {
  return (close) => {
    const force = plan.conflicts !== undefined;
    const description = force ? 'overwrites that work, after saving it' : undefined;
    const both = {
      label: 'The files and the conversation',
      description,
      choose: () => close({ restore: 'both', force }),
    };
    const files = { label: 'Only the files', description, choose: () => close({ restore: 'files', force }) };
    const conversation = { label: 'Only the conversation', choose: () => close({ restore: 'conversation' }) };
    return new Menu({
      title: 'What should be rewound?',
      note: count(requests, 'request'),
      tone: plan.ok ? 'accent' : 'warning',
      body: (columns) => [
        truncateRow(`To before: ${style.strong(requestLine(request))}`, columns),
        '',
        ...proseRows({ text: describePlan(plan), tone: plan.ok ? undefined : 'warning' }, columns),
      ],
      choices: plan.ok || force ? [both, conversation, files] : [conversation],
      // Enter alone must not overwrite other work.
      selected: force ? 1 : 0,
      hint: 'Enter to rewind · Esc to go back',
      cancel: () => close(undefined),
    });
  };
}

/** After a resume: offers to give the files the state of the resumed attempt, if a rewind made them differ. */
export async function offerAttemptFiles(context: CommandContext): Promise<void> {
  const { agent, dialogs } = context;
  const plans = await agent.restoreAttempt({ dryRun: true });
  const conflict = plans.find(({ conflicts }) => conflicts);
  const paths = [...new Set(plans.flatMap((plan) => plan.paths))].sort();
  if (!conflict && !plans.some(({ ok }) => ok)) return;
  const force = conflict !== undefined;
  const text = conflict
    ? describePlan(conflict)
    : [
        'They would be as you left them. The current state is saved.',
        ...paths.map((path) => `  ${shownPath(path)}`),
      ].join('\n');
  const isWanted = await dialogs.open<boolean>(
    (close) =>
      new Menu({
        title: 'Restore the files of this attempt?',
        tone: force ? 'warning' : 'accent',
        body: (columns) => proseRows({ text }, columns),
        choices: [
          { label: force ? 'Yes, and overwrite that work after saving it' : 'Yes', choose: () => close(true) },
          { label: 'No, leave the files as they are', choose: () => close(false) },
        ],
        selected: force ? 1 : 0,
        hint: 'Enter to choose · Esc to leave them',
        cancel: () => close(false),
      }),
  );
  if (isWanted) for (const result of await agent.restoreAttempt({ force })) showRestoration(context, result);
}
