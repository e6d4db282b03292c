// Holds commands against `Bash(...)` rules. A restriction sees through all it can; a permission, only what is harmless.
import { asGit } from '../programs/git.ts';
import { loadsCode } from '../programs/variables.ts';
import type { CommandRule } from '../rules/rulebook.ts';
import { literal, nameOf, spread, textsOf, trustedNameOf } from '../shell/args.ts';
import type { Arg, Command } from '../shell/types.ts';

/** The command by its bare name, and for git also without the global options. */
function bareForms(command: Command, name: string): Arg[][] {
  const git = asGit(command);
  const forms = [[literal(name), ...command.args.slice(1)]];
  return git ? [...forms, [literal(name), literal(git.subcommand), ...git.args]] : forms;
}

export function restrictingRule(command: Command, rules: readonly CommandRule[]): CommandRule | undefined {
  if (rules.length === 0) return undefined;
  const bare = bareForms(command, nameOf(command.args));
  const written = textsOf(command.args);
  const forms = [written, [...command.prefix, ...written], ...[...bare, ...bare.map(spread)].map(textsOf)];
  return rules.find((rule) => forms.some(rule.matches));
}

/** A rule that the command would match if a computed word turned out to be what the rule spells. */
export function ruleInDoubt(command: Command, rules: readonly CommandRule[]): CommandRule | undefined {
  if (rules.length === 0) return undefined;
  return bareForms(command, nameOf(command.args)).flatMap((form) => {
    const at = form.findIndex((arg) => arg.computed);
    const { text = '', computed } = form[at] ?? {};
    const start = text.replace(/[$`{~].*/s, '');
    const couldBe = (word: string | undefined): boolean =>
      word?.startsWith(start) === true && (computed?.mayBeFlag === true || start !== '' || !word.startsWith('-'));
    return rules.filter(
      ({ head }) => couldBe(head[at]) && form.slice(0, at).every((arg, index) => arg.text === head[index]),
    );
  })[0];
}

/**
 * The words that a rule must spell out to allow a command with a code-loading variable or git option, up to the
 * command's own name. Empty if there is no such thing in it.
 */
export function requiredLead(command: Command): string[] {
  const git = asGit(command);
  const variables = command.variables.filter(loadsCode).map(({ name, value }) => `${name}=${value.text}`);
  const options = git && !git.isPlain ? command.args.length - git.args.length : 1;
  return variables.length > 0 || options > 1 ? [...variables, ...textsOf(command.args.slice(0, options))] : [];
}

export function allowingRule(command: Command, rules: readonly CommandRule[]): CommandRule | undefined {
  if (rules.length === 0) return undefined;
  const written = textsOf(command.args);
  const variables = command.variables.filter(loadsCode).map(({ name, value }) => `${name}=${value.text}`);
  const lead = requiredLead(command);
  const forms = lead.length > 0 ? [] : [written, ...bareForms(command, trustedNameOf(command.args)).map(textsOf)];
  const isPrefixWhole = variables.every((variable) => command.prefix.includes(variable));
  // `Bash(timeout *)` allows no command, but `Bash(timeout 60 make *)` allows one.
  const spellsOut = ({ head, matches }: CommandRule, before: readonly string[]): boolean =>
    head.length >= before.length + Math.max(1, lead.length - variables.length) && matches([...before, ...written]);
  return rules.find(
    (rule) =>
      forms.some(rule.matches) || spellsOut(rule, variables) || (isPrefixWhole && spellsOut(rule, command.prefix)),
  );
}
