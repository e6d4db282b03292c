// The part of the policy that handles commands. It is imported on first use, so that a run without commands never loads
// the shell parser.

import type { CommandEffect, Confinement } from '@helve/core/guard';
import type { PolicyCallContext } from '../context.ts';
import { inlineCode } from '../format.ts';
import { judgeGrant } from '../judge-tool.ts';
import { listArgvSteps } from '../shell/analyse.ts';
import type { CallInfo } from '../types.ts';
import type { CheckResult } from '../verdict.ts';
import { confineLine, sandboxFor } from './confine.ts';
import { analyseLine } from './line.ts';
import { denialOf } from './restrictions.ts';
import { type LineReview, reviewLine } from './review-line.ts';
import { isExcludedLine, UNSANDBOXED_IN_PLAN_MODE } from './unsandboxed.ts';

export { explainCommand } from './explain.ts';
export { mayBeDenied } from './restrictions.ts';

/**
 * The lines that each call was judged on. Confinement reuses that analysis, so that neither a change in the repository
 * after the approval nor the verdict on another call can move a command out of the sandbox.
 */
const reviewsByCall = new WeakMap<CallInfo, Map<string, LineReview>>();

export async function judgeCommandEffect(
  effect: CommandEffect,
  callInfo: CallInfo,
  context: PolicyCallContext,
): Promise<CheckResult[]> {
  if (effect.kind === 'exec') return judgeArgv(effect.argv, effect.unsandboxed === true, context);
  const review = await reviewLine(effect.command, effect.unsandboxed === true, context);
  // A line that asks to leave the sandbox needs no confinement.
  if (!effect.unsandboxed)
    reviewsByCall.set(callInfo, (reviewsByCall.get(callInfo) ?? new Map()).set(effect.command, review));
  return review.sections.flatMap(({ results }) => results);
}

export function confineCommand(effect: CommandEffect, callInfo: CallInfo, context: PolicyCallContext): Confinement {
  if (!context.hasSandbox || effect.unsandboxed) return { sandboxed: false };
  if (effect.kind === 'exec') return sandboxFor(true, [], context);
  const review = reviewsByCall.get(callInfo)?.get(effect.command);
  if (review?.runsUnsandboxed) return { sandboxed: false };
  return confineLine(review?.line ?? analyseLine(effect.command, context), context);
}

export function confineHook(command: string | readonly string[], context: PolicyCallContext): Confinement {
  const text = typeof command === 'string' ? command : command.map(quoteWord).join(' ');
  // Many hooks start with a variable, which no pattern can be checked against, so the exact text is compared too.
  const isListed = context.rules.texts.excludedCommands.includes(text);
  if (isListed || isExcludedLine(analyseLine(text, context), context)) return { sandboxed: false };
  return sandboxFor(true, [], context);
}

const quoteWord = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** Approving a tool approves the programs that it runs, so only denials and unsandboxed runs are checked here. */
function judgeArgv(argv: readonly string[], isUnsandboxed: boolean, context: PolicyCallContext): CheckResult[] {
  const results = listArgvSteps(argv, context).flatMap(
    (step) => (step.kind === 'command' && denialOf(step, context)) || [],
  );
  if (!isUnsandboxed || !context.hasSandbox) return results;
  if (context.mode === 'plan') return [UNSANDBOXED_IN_PLAN_MODE];
  const reason = `${inlineCode(argv.join(' '))} would run outside the sandbox.`;
  const bypassDenialReason = `${reason} The sandbox still applies in bypassPermissions, unless the rule ${context.tool}(unsandboxed) allows this.`;
  return [...results, { ...judgeGrant('unsandboxed', reason, context), bypassDenialReason }];
}
