// Decides whether a line runs outside the sandbox, and whether that needs approval.

import type { PolicyCallContext } from '../context.ts';
import { writesGitConfig } from '../danger/git-config.ts';
import { lockedFileRewrittenBy } from '../danger/git-rewrites.ts';
import { displayCommand } from '../format.ts';
import { displayPath } from '../paths/locations.ts';
import { allow, ask, type CheckResult, deny } from '../verdict.ts';
import { type AnalysedLine, type ClassifiedCommand, mutatingCommands } from './line.ts';
import { allowingRule } from './match-rules.ts';
import { commandPatternFor } from './suggest-rule.ts';

/**
 * Returns undefined if the line stays in the sandbox. Otherwise, returns the results of checking an unsandboxed run.
 */
export async function judgeUnsandboxedRun(
  line: AnalysedLine,
  isRequested: boolean,
  context: PolicyCallContext,
): Promise<CheckResult[] | undefined> {
  if (!context.hasSandbox) return undefined;
  const isExcluded = (command: ClassifiedCommand): boolean =>
    !!allowingRule(command, context.rules.commands.excludedCommands);
  const others = mutatingCommands(line).filter((command) => !isExcluded(command));
  const isFullyAnalysed = line.unknowns.length === 0;
  if (
    isFullyAnalysed &&
    others.length === 0 &&
    line.commands.some((command) => command.role === 'program' && isExcluded(command))
  ) {
    return [allow('sandbox.excludedCommands lets it run outside the sandbox.')];
  }
  if (isRequested) {
    const reason = 'This would run outside the sandbox.';
    return isFullyAnalysed && others.length > 0
      ? others.map((command) => askToRunUnsandboxed(reason, commandPatternFor(command)))
      : [askToRunUnsandboxed(reason)];
  }

  const mutating = mutatingCommands(line);
  const causes = await Promise.all(
    mutating.map((command, at) => reasonToRunUnsandboxed(command, mutating.slice(0, at), context)),
  );
  const reasons = new Map(
    mutating.flatMap((command, at) => (causes[at] ? [[command, `${displayCommand(command)} ${causes[at]}.`]] : [])),
  );
  if (reasons.size === 0) return undefined;
  if (isFullyAnalysed && others.every((command) => reasons.has(command))) {
    return others.map((command) =>
      askToRunUnsandboxed(
        `${reasons.get(command)} It would run outside the sandbox.`,
        commandPatternFor(command, true),
      ),
    );
  }
  return [...reasons.values()].map((reason) =>
    deny(`${reason} Run it in a call of its own, so that nothing else runs outside the sandbox.`),
  );
}

/** Describes the action that would make the command fail partway through in the sandbox, if there is one. */
async function reasonToRunUnsandboxed(
  command: ClassifiedCommand,
  earlier: readonly ClassifiedCommand[],
  context: PolicyCallContext,
): Promise<string | undefined> {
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
