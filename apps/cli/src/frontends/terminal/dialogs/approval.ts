import type { Approval, ApprovalRequest } from '@helve/core';
import type { ProseProps } from '@helve/ui';
import { proseRows } from '@helve/ui/internal';
import { describeAlways } from '../../wording.ts';
import type { CallPresenter } from '../transcript/call-presenter.tsx';
import type { Choice } from './choices.ts';
import { askedBy, type DialogFactory } from './dialog.ts';
import { Menu } from './menu.ts';

/** Rules longer than this are listed with the reasons, where they can scroll. */
const MAX_RULE_LABEL_LENGTH = 140;

/** More reasons than this are joined into a paragraph, to leave room for the preview. */
const MAX_LISTED_REASONS = 3;

const KINDS = {
  call: { tone: 'accent', title: undefined, yes: 'Yes' },
  further: { tone: 'warning', title: 'Allow this as well?', yes: 'Yes' },
  host: { tone: 'warning', title: 'Allow this connection?', yes: 'Yes, for this command' },
  override: { tone: 'warning', title: 'A check failed. Continue anyway?', yes: 'Yes, it is a false alarm' },
} as const;

/** `autoMode`: the user also chose to work in auto mode in this project. */
type ApprovalOutcome = Exclude<Approval, boolean> & { autoMode?: true };

/** Shows what a call would do and why it needs approval. */
export function approvalDialog(request: ApprovalRequest, presenter: CallPresenter): DialogFactory<ApprovalOutcome> {
  const { kind, preview, reasons, host, subagent } = request;
  const { tone, title = presenter.question, yes } = KINDS[host ? 'host' : kind];
  const rules = describeAlways(request);
  const areRulesLong = rules.length > MAX_RULE_LABEL_LENGTH;
  const warnings = preview?.warnings ?? [];
  const others = reasons.filter((text) => !warnings.includes(text));
  const why: ProseProps[] = [
    ...warnings.map((text): ProseProps => ({ text, tone: 'warning', marker: '! ' })),
    { text: others.join(reasons.length > MAX_LISTED_REASONS ? ' ' : '\n'), tone: kind === 'call' ? 'muted' : tone },
    { text: areRulesLong ? `"Always" would ${rules}` : '', tone: 'muted' },
  ];

  return (close) => {
    const always: Choice = {
      label: areRulesLong ? 'Yes, and always, by the rules above' : `Yes, and always ${rules}`,
      choose: () => close({ allow: true, always: true }),
    };
    const auto: Choice = {
      label: 'Yes, and work in auto mode in this project',
      detail: 'Commands stay in the sandbox, and /undo restores the project’s files.',
      choose: () => close({ allow: true, autoMode: true }),
    };
    const choices: Choice[] = [
      { label: yes, shortcut: 'y', choose: () => close({ allow: true }) },
      ...(rules ? [always] : []),
      ...(request.allowedInAuto ? [auto] : []),
      {
        label: 'No',
        shortcut: 'n',
        placeholder: 'Tell the model why, or just press Enter',
        choose: ({ text }) => close({ allow: false, reason: text || undefined }),
      },
    ];
    return new Menu({
      title,
      note: subagent === undefined ? presenter.name : `${presenter.name} · ${askedBy(subagent)}`,
      tone,
      body: (columns) => presenter.previewRows(preview, columns),
      pinned: (columns) => why.flatMap((paragraph) => proseRows(paragraph, columns)),
      choices,
      // "No" is preselected, so that Enter alone cannot override a failed check or discard work.
      selected: kind === 'override' || request.isDangerous ? choices.length - 1 : 0,
      hint: 'Enter to choose · Esc to refuse',
      cancel: () => close({ allow: false }),
    });
  };
}
