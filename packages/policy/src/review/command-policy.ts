// The part of the policy that handles commands. It is imported on first use, so that a run without commands never loads
// the shell parser.

import type { CommandEffect, Confinement } from '@helve/core/guard';
import type { PolicyCallContext } from '../context.ts';
import { inlineCode } from '../format.ts';
import { judgeGrant } from '../judge-tool.ts';
import { listArgvSteps } from '../shell/analyse.ts';
import type { CheckResult } from '../verdict.ts';
import { confineLine, sandboxFor } from './confine.ts';
import { explainCommand } from './explain.ts';
import { type AnalysedLine, analyseLine } from './line.ts';
import { possiblyMatchingRule, restrictingRule } from './match-rules.ts';
import { denialOf } from './restrictions.ts';
import { reviewLine } from './review-line.ts';
import { isExcludedLine, UNSANDBOXED_IN_PLAN_MODE } from './unsandboxed.ts';

const MAX_CACHED_LINES = 32;

export class CommandPolicy {
  /**
   * Recently judged lines. `confine` reuses the analysis, so that a change in the repository after the approval cannot
   * move a command out of the sandbox.
   */
  readonly #judged = new Map<string, { line: AnalysedLine; runsUnsandboxed: boolean }>();

  async judge(effect: CommandEffect, context: PolicyCallContext): Promise<CheckResult[]> {
    if (effect.kind === 'exec') return judgeArgv(effect.argv, effect.unsandboxed === true, context);
    const { line, runsUnsandboxed, sections } = await reviewLine(effect.command, effect.unsandboxed === true, context);
    const key = keyOf(effect, context);
    this.#judged.delete(key);
    this.#judged.set(key, { line, runsUnsandboxed });
    for (const old of [...this.#judged.keys()].slice(0, -MAX_CACHED_LINES)) this.#judged.delete(old);
    return sections.flatMap(({ results }) => results);
  }

  confine(effect: CommandEffect, context: PolicyCallContext): Confinement {
    if (!context.hasSandbox || effect.unsandboxed) return { sandboxed: false };
    if (effect.kind === 'exec') return sandboxFor(true, [], context);
    const judged = this.#judged.get(keyOf(effect, context));
    return judged?.runsUnsandboxed
      ? { sandboxed: false }
      : confineLine(judged?.line ?? analyseLine(effect.command, context), context);
  }

  confineHook(command: string | readonly string[], context: PolicyCallContext): Confinement {
    const text = typeof command === 'string' ? command : command.map(quoteWord).join(' ');
    // Many hooks start with a variable, which no pattern can be checked against, so the exact text counts too.
    const isListed = context.rules.texts.excludedCommands.includes(text);
    if (isListed || isExcludedLine(analyseLine(text, context), context)) return { sandboxed: false };
    return sandboxFor(true, [], context);
  }

  /** Whether any deny rule for commands matches the line, or may match it. */
  mayBeDenied(text: string, context: PolicyCallContext): boolean {
    const { deny } = context.rules.commands;
    if (deny.length === 0) return false;
    const { commands, unknowns } = analyseLine(text, context);
    return (
      unknowns.some(({ hidesCommands }) => hidesCommands) ||
      deny.some((rule) => rule.hasOperator && rule.matches(text.trim().split(/\s+/))) ||
      commands.some((command) => restrictingRule(command, deny) ?? possiblyMatchingRule(command, deny))
    );
  }

  explain(command: string, toolResults: CheckResult[], context: PolicyCallContext): Promise<string> {
    return explainCommand(command, toolResults, context);
  }
}

const quoteWord = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

const keyOf = (
  { command, unsandboxed }: Extract<CommandEffect, { kind: 'shell' }>,
  { cwd }: PolicyCallContext,
): string => `${unsandboxed === true}\0${cwd}\0${command}`;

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
