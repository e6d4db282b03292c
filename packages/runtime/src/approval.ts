import {
  type Approval,
  type ApprovalRequest,
  messageOf,
  type Question,
  type SuggestedRule,
  ToolError,
} from '@helve/core';
import { stopIfAborted, unlessAborted } from './abort.ts';
import type { Activity, Services } from './call.ts';

/** A refusal by a rule, the mode or the user. */
export class Denial extends ToolError {}

type ApprovalDetails = Pick<
  ApprovalRequest,
  'kind' | 'reasons' | 'suggestions' | 'preview' | 'allowedInAuto' | 'isDangerous'
>;

export function denial(
  lead: string,
  { reasons, suggestions }: Pick<ApprovalDetails, 'reasons' | 'suggestions'>,
): Denial {
  return new Denial([lead, ...reasons, remedy(suggestions)].filter(Boolean).join('\n'));
}

function remedy(suggestions: readonly SuggestedRule[]): string {
  const rulesIn = (list: SuggestedRule['list']): string =>
    suggestions.flatMap((each) => (each.list === list ? [each.rule] : [])).join(', ');
  const [allow, excluded] = [rulesIn('allow'), rulesIn('excludedCommands')];
  const steps = [
    allow && `${allow} to permissions.allow (or --allowedTools)`,
    excluded && `${excluded} to sandbox.excludedCommands`,
  ].filter(Boolean);
  return steps.length ? `To allow it, the user can add ${steps.join(', and ')}.` : '';
}

export const canAsk = ({ user, scope }: Activity): boolean =>
  user.approve !== undefined && scope.mode !== 'dontAsk' && scope.mode !== 'bypassPermissions';

export const nobodyToAsk = (details: Pick<ApprovalDetails, 'reasons' | 'suggestions'>): Denial =>
  denial('Denied: this needs approval, and nobody is here to give it.', details);

/** Returns if the user approves. Any other outcome is a denial, including an approver that throws. */
export async function obtainApproval(call: Activity, details: ApprovalDetails): Promise<void> {
  const { id, tool, input, signal, user, services } = call;
  if (!canAsk(call)) throw nobodyToAsk(details);
  const approval = await askInOrder(call, async () => {
    try {
      return await user.approve?.({ callId: id, tool: tool.name, input, ...details }, signal);
    } catch (error) {
      stopIfAborted(signal);
      throw denial(`Denied: the user could not be asked (${messageOf(error)}).`, details);
    }
  });
  const { isAllowed, isAlways, reason } = readApproval(approval);
  if (!isAllowed)
    throw new Denial(`The user refused this call. ${reason ? `They said: ${reason}` : 'Do not try it another way.'}`);
  if (!isAlways || details.suggestions.length === 0) return;
  services.policy.addRules(details.suggestions);
  saveBetweenCalls(services, 'The rule', () => services.options.saveRules?.(details.suggestions));
}

/** Anything but a clear yes is a refusal. */
export function readApproval(approval: Approval | undefined): {
  isAllowed: boolean;
  isAlways: boolean;
  reason?: string;
} {
  const answer = typeof approval === 'object' && approval ? approval : { allow: approval === true };
  return {
    isAllowed: answer.allow === true,
    isAlways: 'always' in answer && !!answer.always,
    reason: 'reason' in answer ? answer.reason?.trim() : undefined,
  };
}

export async function obtainAnswer(call: Activity, question: Question): Promise<string[] | undefined> {
  const { answer } = call.user;
  if (!answer)
    throw new ToolError('Nobody is here to answer. Choose what is most reasonable, and say what you assumed.');
  return askInOrder(call, () => answer(question, call.signal));
}

export async function askInOrder<Answer>({ services, signal }: Activity, ask: () => Promise<Answer>): Promise<Answer> {
  const answer = await services.questions.enqueue(() => {
    stopIfAborted(signal);
    return unlessAborted(ask(), signal);
  });
  stopIfAborted(signal);
  return answer;
}

/**
 * Saves an "always" answer once no call is changing the workspace, or undo would take the settings file for that call's
 * work. The call that asked may hold the lock, so it cannot wait for this.
 */
export function saveBetweenCalls(services: Services, subject: string, save: () => unknown): void {
  const lock = services.writeLock.request({});
  services.savingAnswers = lock.granted
    .then(save)
    .catch((error) =>
      services.options.onNotice?.(`${subject} applies until you exit, but could not be saved: ${messageOf(error)}`),
    )
    .finally(lock.release);
}
