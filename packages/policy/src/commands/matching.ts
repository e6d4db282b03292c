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
  return rules.find((rule) => forms.some(rule.matches) || hasFlagsOf(rule, textsOf(bare.at(-1) ?? [])));
}

const isFlag = (word: string): boolean => word.startsWith('-');
const singleFlags = (word: string): string[] =>
  /^-[a-z]+$/i.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [word];

/** Git and rm take flags anywhere, so `rm -rf *` is also about `rm -f x -r`. Other programs may pass theirs on. */
function hasFlagsOf({ head, matches }: CommandRule, words: readonly string[]): boolean {
  const named = head.filter(isFlag);
  if (named.length === 0 || (words[0] !== 'rm' && words[0] !== 'git')) return false;
  const given = new Set(words.filter(isFlag).flatMap(singleFlags));
  const others = words.filter((word) => !isFlag(word));
  const at = head.findIndex(isFlag);
  return (
    named.flatMap(singleFlags).every((flag) => given.has(flag)) &&
    matches([...others.slice(0, at), ...named, ...others.slice(at)])
  );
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

/** The command's code-loading variables, as they would be written. */
export const loadersOf = ({ variables }: Command): string[] =>
  variables.filter(loadsCode).map(({ name, value }) => `${name}=${value.text}`);

/** A code-loading variable or git option defeats a rule that does not spell it out. */
export function allowingRule(command: Command, rules: readonly CommandRule[]): CommandRule | undefined {
  if (rules.length === 0) return undefined;
  const { args, prefix } = command;
  const git = asGit(command);
  const written = textsOf(args);
  const loaders = loadersOf(command);
  const isPlain = loaders.length === 0 && git?.isPlain !== false;
  const forms = isPlain ? [written, ...bareForms(command, trustedNameOf(args)).map(textsOf)] : [];
  const leads = loaders.every((each) => prefix.includes(each)) ? [loaders, prefix] : [loaders];
  const nameLength = git?.isPlain === false ? args.length - git.args.length : 1;
  // `Bash(timeout *)` allows no command, but `Bash(timeout 60 make *)` allows one.
  const spellsOut = ({ head, matches }: CommandRule): boolean =>
    leads.some((lead) => head.length >= lead.length + nameLength && matches([...lead, ...written]));
  return rules.find((rule) => forms.some(rule.matches) || spellsOut(rule));
}
