import type { SuggestedRule } from '@helve/core';
import type { CallInfo, PermissionMode, Verdict } from './types.ts';

/** The result of one check on one part of a call. `combineResults` merges these into the verdict. */
export interface CheckResult {
  decision: Verdict['decision'];
  reason: string;
  /** The commands whose `reason` is the same share one sentence. If this is set, `reason` is the rest of it. */
  subject?: string;
  /** The rule that would turn this "ask" into "allow", if one can. */
  suggestion?: SuggestedRule;
  asksAboutRead?: boolean;
  allowedInAuto?: boolean;
  isDangerous?: boolean;
  /** If this is set, `bypassPermissions` denies the call with this reason instead of approving it. */
  bypassDenialReason?: string;
}

export const allow = (reason: string): CheckResult => ({ decision: 'allow', reason });
export const deny = (reason: string): CheckResult => ({ decision: 'deny', reason });
export const ask = (reason: string, rule?: string): CheckResult => ({
  decision: 'ask',
  reason,
  suggestion: rule === undefined ? undefined : { list: 'allow', rule },
});

/** An "ask" that comes only from the mode, and that `auto` mode would not raise. */
export const askUnlessAuto = (reason: string, rule: string | undefined, { hasSandbox }: CallInfo): CheckResult => ({
  ...ask(reason, rule),
  allowedInAuto: hasSandbox,
});

const MAX_REASONS = 8;
const MAX_SUBJECTS = 4;

/** Deny takes priority over ask, and ask over allow. `dontAsk` and `bypassPermissions` then replace an "ask". */
export function combineResults(results: readonly CheckResult[], mode: PermissionMode): Verdict {
  const denials = results.filter(({ decision }) => decision === 'deny');
  if (denials.length > 0) return verdict('deny', denials);
  const asks = results.filter(({ decision }) => decision === 'ask');
  if (asks.length === 0) return verdict('allow', results);
  if (mode === 'bypassPermissions') {
    const stillDenied = asks.flatMap(({ bypassDenialReason, ...rest }) =>
      bypassDenialReason ? [{ ...rest, subject: undefined, reason: bypassDenialReason }] : [],
    );
    return stillDenied.length > 0
      ? verdict('deny', stillDenied)
      : verdict('allow', [allow('The mode is bypassPermissions.')]);
  }
  return verdict(mode === 'dontAsk' ? 'deny' : 'ask', asks);
}

function verdict(decision: Verdict['decision'], results: readonly CheckResult[]): Verdict {
  const all = [...new Set(results.map((result) => sentenceOf(result, results)))];
  // A reason can quote file names and commands, so control characters are removed before it reaches a terminal.
  const reasons = all.slice(0, MAX_REASONS).map((reason) => reason.replace(/[\p{Cc}\p{Cf}]+/gu, ' '));
  const more = all.length - reasons.length;
  if (more > 0) reasons.push(`And ${more} more like these.`);
  const rules = results.flatMap(({ suggestion }) => suggestion ?? []);
  const distinct = new Map(rules.map((each) => [`${each.list} ${each.rule}`, each]));
  return {
    decision,
    reasons,
    // Suggest rules only if together they would allow the whole call.
    suggestions: rules.length === results.length ? [...distinct.values()] : [],
    asksAboutRead: results.some(({ asksAboutRead }) => asksAboutRead),
    allowedInAuto: decision === 'ask' && results.every(({ allowedInAuto }) => allowedInAuto),
    isDangerous: results.some(({ isDangerous }) => isDangerous) || undefined,
  };
}

function sentenceOf({ subject, reason }: CheckResult, results: readonly CheckResult[]): string {
  if (subject === undefined) return reason;
  const all = [...new Set(results.flatMap((each) => (each.reason === reason && each.subject) || []))];
  const named = all.length > MAX_SUBJECTS ? [...all.slice(0, MAX_SUBJECTS - 1), 'the other commands'] : all;
  const last = named.pop();
  return `${named.length > 0 ? `${named.join(', ')} and ` : ''}${last} ${reason}`;
}
