// The restrictions that take priority over allow rules: the never-allowed list, deny rules and ask rules.

import type { ShellCommand } from '../command/types.ts';
import type { PolicyCallContext } from '../context.ts';
import { isDisk, wipedTarget } from '../danger/never-allowed.ts';
import { displayCommand } from '../format.ts';
import { ask, type CheckResult, deny } from '../verdict.ts';
import { type AnalysedLine, analyseLine } from './line.ts';
import { possiblyMatchingRule, restrictingRule, ruleMatchingWholeLine } from './match-rules.ts';

const neverAllowed = (what: string): CheckResult => deny(`${what}, which is never allowed.`);

/**
 * Asks about a command that might match a deny rule. Deny rules apply in `bypassPermissions` too, so that mode denies
 * it.
 */
function uncheckable(what: string, rule: string): CheckResult {
  const reason = `${what} cannot be checked against the deny rule ${rule}.`;
  return { ...ask(reason), bypassDenialReason: `${reason} Write the command without variables or substitutions.` };
}

/** Bash 3 ends a substitution at a `)` inside a quoted here-document, and then runs commands that no rule has seen. */
const misreadByBash = (version: string): CheckResult =>
  deny(
    `The shell is bash ${version}, which can run the text of a here-document inside $(…) as commands. Give the here-document to the program directly, as in \`git commit -F - <<'EOF'\`, or put the text in a file.`,
  );

export function denialOf(command: ShellCommand, context: PolicyCallContext): CheckResult | undefined {
  const destroyed = wipedTarget(command, context);
  if (destroyed) return neverAllowed(`${displayCommand(command)} would wipe ${destroyed}`);
  const rule = restrictingRule(command, context.rules.commands.deny);
  return rule && deny(`The rule ${rule.text} denies ${displayCommand(command)}.`);
}

export function restrictionOf(command: ShellCommand, context: PolicyCallContext): CheckResult | undefined {
  const { ask: askRules, deny: denyRules } = context.rules.commands;
  const denial = denialOf(command, context);
  if (denial) return denial;
  const possible = possiblyMatchingRule(command, denyRules);
  if (possible) return uncheckable(`A computed word in ${displayCommand(command)}`, possible.text);
  const rule = restrictingRule(command, askRules) ?? possiblyMatchingRule(command, askRules);
  return rule && ask(`The rule ${rule.text} asks before ${displayCommand(command)} runs.`);
}

/** The restrictions that apply to the line as a whole rather than to one of its commands. */
export function restrictionsOfLine(
  { text, unknowns, redirections, hasForkBomb, hasSubstitutedHereDocument }: AnalysedLine,
  context: PolicyCallContext,
): CheckResult[] {
  const { ask: askRules, deny: denyRules } = context.rules.commands;
  const denied = ruleMatchingWholeLine(text, denyRules);
  const asked = ruleMatchingWholeLine(text, askRules);
  const disk = redirections.find(({ access, path }) => access === 'write' && isDisk(path.text));
  const unknownPart = unknowns.find(({ hidesCommands }) => hidesCommands);
  const oldBash = hasSubstitutedHereDocument && context.oldBashVersion?.();
  const results = [
    oldBash && misreadByBash(oldBash),
    hasForkBomb && neverAllowed('This is a fork bomb'),
    disk && neverAllowed(`This would wipe ${disk.path.text}`),
    denied && deny(`The rule ${denied.text} denies this line.`),
    asked && ask(`The rule ${asked.text} asks before this line runs.`),
    unknownPart && denyRules[0] && uncheckable(`A line with ${unknownPart.what}`, denyRules[0].text),
    unknownPart &&
      askRules[0] &&
      ask(`A line with ${unknownPart.what} cannot be checked against the rule ${askRules[0].text}.`),
  ];
  return results.filter((result) => !!result);
}

/** Whether any deny rule for commands matches the line, or may match it. */
export function mayBeDenied(text: string, context: PolicyCallContext): boolean {
  const rules = context.rules.commands.deny;
  if (rules.length === 0) return false;
  const { commands, unknowns } = analyseLine(text, context);
  return (
    unknowns.some(({ hidesCommands }) => hidesCommands) ||
    ruleMatchingWholeLine(text, rules) !== undefined ||
    commands.some((command) => restrictingRule(command, rules) ?? possiblyMatchingRule(command, rules))
  );
}
