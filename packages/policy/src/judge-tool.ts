// Judges a call as a whole, by the rules that name its tool and by the grants that it requests.

import type { Effect } from '@helve/core';
import { type PolicyCallContext, ruleAllowingTool } from './context.ts';
import { allow, ask, askUnlessAuto, type CheckResult, deny } from './verdict.ts';

export function judgeTool(effects: readonly Effect[], context: PolicyCallContext): CheckResult[] {
  const { tool, rules, mode, isReadOnly, requiresPermission, hookQuestion } = context;
  const denied = rules.forTool('deny', tool);
  if (denied) return [deny(`The rule ${denied} denies ${tool}.`)];
  const has = (kind: Effect['kind']): boolean => effects.some((effect) => effect.kind === kind);
  // Writes and shell commands have their own rules, so a call with only those effects needs no rule for the tool.
  const effectsDecide = isReadOnly || ((has('write') || has('shell')) && !has('exec'));
  if (mode === 'plan' && !effectsDecide) {
    return [deny(`Plan mode is read-only, and ${tool} can change things. Present the plan first.`)];
  }
  const asked = rules.forTool('ask', tool);
  if (asked) return [ask(`The rule ${asked} asks before ${tool} runs.`)];
  // No mode may answer a hook's question in the user's place.
  if (hookQuestion)
    return [{ ...ask(hookQuestion), bypassDenialReason: `A hook asks the user first. ${hookQuestion}` }];
  if (effectsDecide && !requiresPermission) return [];
  const allowed = ruleAllowingTool(context, tool);
  if (allowed) return [allow(`The rule ${allowed} allows ${tool}.`)];
  if (requiresPermission) return [ask(`${tool} needs approval to run.`, tool)];
  if (mode === 'auto' && has('exec') && context.hasSandbox) return [allow('The mode auto allows sandboxed commands.')];
  if (!has('exec')) return [ask(`${tool} does not declare what it changes, so Helve cannot check or limit it.`, tool)];
  const reason = context.hasSandbox
    ? `${tool} can change the project, and this mode asks before changes.`
    : `${tool} runs a program, and there is no sandbox to limit what it changes.`;
  return [askUnlessAuto(reason, tool, context)];
}

/** A grant needs a rule that names it. Neither the tool's plain rule nor `auto` mode gives one. */
export function judgeGrant(name: string, reason: string, { tool, rules }: PolicyCallContext): CheckResult {
  const denied = rules.forTool('deny', tool, name);
  if (denied) return deny(`The rule ${denied} denies this. ${reason}`);
  if (rules.forTool('ask', tool, name)) return ask(reason);
  const allowed = rules.forTool('allow', tool, name);
  return allowed ? allow(`The rule ${allowed} allows this.`) : ask(reason, `${tool}(${name})`);
}
