import type { SuggestedRule } from '@helve/core';
import type { PermissionMode, Verdict } from './types.ts';

/** What one layer has to say about one part of a call. */
export interface Finding {
  decision: Verdict['decision'];
  reason: string;
  /** The rule that would turn this "ask" into "allow", if one can. */
  suggestion?: SuggestedRule;
  guardsContent?: boolean;
  /** Set where `bypassPermissions` must not answer for the user: the reason for its denial. */
  unattended?: string;
}

export const allow = (reason: string): Finding => ({ decision: 'allow', reason });
export const deny = (reason: string): Finding => ({ decision: 'deny', reason });
export const ask = (reason: string, rule?: string): Finding => ({
  decision: 'ask',
  reason,
  suggestion: rule === undefined ? undefined : { list: 'allow', rule },
});

const MOST_REASONS = 8;

/** Deny beats ask, and ask beats allow. Then the mode has its say on what is left to ask. */
export function conclude(findings: readonly Finding[], mode: PermissionMode): Verdict {
  const denials = findings.filter(({ decision }) => decision === 'deny');
  if (denials.length > 0) return verdict('deny', denials);
  const questions = findings.filter(({ decision }) => decision === 'ask');
  if (questions.length === 0) return verdict('allow', findings);
  if (mode === 'bypassPermissions') {
    const held = questions.flatMap(({ unattended, ...rest }) => (unattended ? [{ ...rest, reason: unattended }] : []));
    return held.length > 0 ? verdict('deny', held) : verdict('allow', [allow('The mode is bypassPermissions.')]);
  }
  return verdict(mode === 'dontAsk' ? 'deny' : 'ask', questions);
}

function verdict(decision: Verdict['decision'], findings: readonly Finding[]): Verdict {
  const all = [...new Set(findings.map(({ reason }) => reason))];
  // A reason quotes names and commands, which must not reach a terminal as escapes.
  const reasons = all.slice(0, MOST_REASONS).map((reason) => reason.replace(/[\p{Cc}\p{Cf}]+/gu, ' '));
  const more = all.length - reasons.length;
  if (more > 0) reasons.push(`And ${more} more like these.`);
  const rules = findings.flatMap(({ suggestion }) => suggestion ?? []);
  const distinct = new Map(rules.map((each) => [`${each.list} ${each.rule}`, each]));
  return {
    decision,
    reasons,
    // Saving some of the rules would not spare the user the question.
    suggestions: rules.length === findings.length ? [...distinct.values()] : [],
    guardsContent: findings.some(({ guardsContent }) => guardsContent),
  };
}
