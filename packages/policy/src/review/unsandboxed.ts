// Decides whether a line runs outside the sandbox, and whether that needs approval.

import { limitList } from '@helve/core';
import type { PolicyCallContext } from '../context.ts';
import { displayCommand } from '../format.ts';
import { displayPath } from '../paths/locations.ts';
import { asGit } from '../programs/git.ts';
import { writesGitConfig } from '../sandbox-limits/git-config.ts';
import { lockedFileRewrittenBy } from '../sandbox-limits/git-rewrites.ts';
import { missingRemoteAccess } from '../sandbox-limits/remote-access.ts';
import { allow, ask, type CheckResult, deny } from '../verdict.ts';
import { type AnalysedLine, type ClassifiedCommand, mutatingCommands } from './line.ts';
import { allowingRule } from './match-rules.ts';
import { commandPatternFor } from './suggest-rule.ts';

const MAX_CAUSES = 2;
const MAX_NAMED = 3;

export const UNSANDBOXED_IN_PLAN_MODE: CheckResult = deny('Plan mode does not let a command leave the sandbox.');

const isExcluded = (command: ClassifiedCommand, { rules }: PolicyCallContext): boolean =>
  !!allowingRule(command, rules.commands.excludedCommands);

/** Whether `sandbox.excludedCommands` covers every command of the line that may change something. */
export const isExcludedLine = (line: AnalysedLine, context: PolicyCallContext): boolean =>
  line.unknowns.length === 0 &&
  mutatingCommands(line).every((command) => isExcluded(command, context)) &&
  line.commands.some((command) => command.role === 'program' && isExcluded(command, context));

/**
 * Returns undefined if the line stays in the sandbox. Otherwise, returns the results of checking an unsandboxed run.
 */
export async function judgeUnsandboxedRun(
  line: AnalysedLine,
  isRequested: boolean,
  context: PolicyCallContext,
): Promise<CheckResult[] | undefined> {
  if (!context.hasSandbox) return undefined;
  if (isRequested && context.mode === 'plan') return [UNSANDBOXED_IN_PLAN_MODE];
  if (isExcludedLine(line, context)) return [allow('sandbox.excludedCommands lets it run outside the sandbox.')];

  const mutating = mutatingCommands(line);
  const causes = await Promise.all(
    mutating.map((command, at) => reasonToRunUnsandboxed(command, mutating.slice(0, at), context)),
  );
  const causeOf = (command: ClassifiedCommand): string | undefined => causes[mutating.indexOf(command)];
  const known = mutating.filter(causeOf);
  if (!isRequested && known.length === 0) return undefined;

  const others = mutating.filter((command) => !isExcluded(command, context));
  const isFullyAnalysed = line.unknowns.length === 0;
  // Git's options can run any program, so a rule for a git command that Helve itself moves outside is exact.
  const patterns = others.map((command) => commandPatternFor(command, !!causeOf(command) && !!asGit(command)));
  const unexplained = others.filter((command) => !causeOf(command));
  // "Always" must not take a command out of the sandbox only because it shared a line with one that needs to leave.
  const isEachNeeded = unexplained.length === 0 || (known.length === 0 && new Set(patterns).size === 1);
  const rules = isFullyAnalysed && isEachNeeded && patterns.length > 0 ? patterns : [undefined];
  const sentences = known.slice(0, MAX_CAUSES).map((command) => `${displayCommand(command)} ${causeOf(command)}.`);
  const takesMore = known.length > 0 && (unexplained.length > 0 || !isFullyAnalysed);
  const outcome = takesMore ? wholeLineLeaves(unexplained) : 'This would run outside the sandbox.';
  return rules.map((rule) => askToRunUnsandboxed([...new Set(sentences), outcome].join(' '), rule));
}

/** Names the commands that would lose the sandbox only because they share the line. */
function wholeLineLeaves(commands: readonly ClassifiedCommand[]): string {
  const names = limitList([...new Set(commands.map((command) => displayCommand(command)))], MAX_NAMED).join(', ');
  return `The whole line would run outside the sandbox${names && `, including ${names}`}.`;
}

/** Says why the command would fail in the sandbox, if that is known. */
async function reasonToRunUnsandboxed(
  command: ClassifiedCommand,
  earlier: readonly ClassifiedCommand[],
  context: PolicyCallContext,
): Promise<string | undefined> {
  // Without a question, the whole line would be refused. A failed connection does no harm, so the line may try.
  const canAsk = !context.isUnattended && context.mode !== 'bypassPermissions' && context.mode !== 'dontAsk';
  const missing = canAsk && (await missingRemoteAccess(command, context));
  if (missing) return missing;
  if (await writesGitConfig(command, earlier, context)) return "writes git's config, which is read-only in the sandbox";
  const lockedFile = await lockedFileRewrittenBy(command, context);
  return lockedFile && `rewrites ${displayPath(lockedFile, context)}, which cannot be changed in the sandbox`;
}

function askToRunUnsandboxed(reason: string, rule?: string): CheckResult {
  const remedy =
    'The sandbox still applies in bypassPermissions: the user can add the command to sandbox.excludedCommands, or pass --sandbox off.';
  return {
    ...ask(reason),
    suggestion: rule === undefined ? undefined : { list: 'excludedCommands', rule },
    bypassDenialReason: `${reason} ${remedy}`,
  };
}
