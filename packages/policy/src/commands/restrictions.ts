// What holds for a command whatever allows it: the never-allowed list, and deny and ask rules.
import { catastropheOf, isDisk } from '../danger/catastrophes.ts';
import type { CallScope } from '../scope.ts';
import type { Command } from '../shell/types.ts';
import { ask, deny, type Finding } from '../verdict.ts';
import { type Line, showCommand } from './line.ts';
import { restrictingRule, ruleInDoubt } from './matching.ts';

const never = (what: string): Finding => deny(`${what}, which is never allowed.`);

/** `bypassPermissions` answers other questions for the user, but deny rules hold in it. */
function doubt(what: string, rule: string): Finding {
  const reason = `${what} cannot be checked against the deny rule ${rule}.`;
  return { ...ask(reason), unattended: `${reason} Spell the command out.` };
}

export function prohibitionOf(command: Command, scope: CallScope): Finding | undefined {
  const destroyed = catastropheOf(command, scope);
  if (destroyed) return never(`${showCommand(command)} would wipe ${destroyed}`);
  const rule = restrictingRule(command, scope.rules.commands.deny);
  return rule && deny(`The rule ${rule.text} denies ${showCommand(command)}.`);
}

export function restrictionOf(command: Command, scope: CallScope): Finding | undefined {
  const { ask: asking, deny: denying } = scope.rules.commands;
  const prohibition = prohibitionOf(command, scope);
  if (prohibition) return prohibition;
  const doubted = ruleInDoubt(command, denying);
  if (doubted) return doubt(`A computed word in ${showCommand(command)}`, doubted.text);
  const rule = restrictingRule(command, asking) ?? ruleInDoubt(command, asking);
  return rule && ask(`The rule ${rule.text} asks before ${showCommand(command)} runs.`);
}

/** The restrictions that belong to no single command. */
export function restrictionsOfLine({ text, unknowns, redirections, hasForkBomb }: Line, scope: CallScope): Finding[] {
  const { ask: asking, deny: denying } = scope.rules.commands;
  const [denied, asked] = [denying, asking].map((rules) =>
    rules.find((rule) => rule.hasOperator && rule.matches(text.trim().split(/\s+/))),
  );
  const disk = redirections.find(({ access, path }) => access === 'write' && isDisk(path.text));
  const hiding = unknowns.find(({ hidesCommands }) => hidesCommands);
  const findings = [
    hasForkBomb && never('This is a fork bomb'),
    disk && never(`This would wipe ${disk.path.text}`),
    denied && deny(`The rule ${denied.text} denies this line.`),
    asked && ask(`The rule ${asked.text} asks before this line runs.`),
    hiding && denying[0] && doubt(`A line with ${hiding.what}`, denying[0].text),
    hiding && asking[0] && ask(`A line with ${hiding.what} cannot be checked against the rule ${asking[0].text}.`),
  ];
  return findings.filter((finding) => !!finding);
}
