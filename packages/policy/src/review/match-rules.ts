// Matches commands against `Bash(...)` rules. Deny and ask rules match every equivalent form of a command. Allow rules
// ignore only the differences that are known to be harmless.

import { literalArg, programName, textsOf, trustedProgramName, withGlobMatches } from '../command/args.ts';
import type { ShellArg, ShellCommand } from '../command/types.ts';
import { GH_QUERIES, isGhQuery } from '../programs/gh.ts';
import { asGit } from '../programs/git.ts';
import { loadsCode } from '../programs/variables.ts';
import type { CommandRule } from '../rules/rule-set.ts';

/**
 * The command without the program's folder. For git, also the form without the global options, and for a query of
 * `gh`, the name that all its queries share.
 */
function normalisedForms(command: ShellCommand, name: string): ShellArg[][] {
  const git = asGit(command);
  const forms = [[literalArg(name), ...command.args.slice(1)]];
  if (name === 'gh' && isGhQuery(command)) return [...forms, GH_QUERIES.map(literalArg)];
  return git ? [...forms, [literalArg(name), literalArg(git.subcommand), ...git.args]] : forms;
}

export function restrictingRule(command: ShellCommand, rules: readonly CommandRule[]): CommandRule | undefined {
  if (rules.length === 0) return undefined;
  const bare = normalisedForms(command, programName(command.args));
  const written = textsOf(command.args);
  const forms = [written, [...command.prefix, ...written], ...[...bare, ...bare.map(withGlobMatches)].map(textsOf)];
  return rules.find((rule) => forms.some(rule.matches) || hasFlagsOf(rule, textsOf(bare.at(-1) ?? [])));
}

/** A rule that has a chain, a pipe or a redirection is compared with the text of the line. */
export const ruleMatchingWholeLine = (text: string, rules: readonly CommandRule[]): CommandRule | undefined =>
  rules.find((rule) => rule.hasOperator && rule.matches(text.trim().split(/\s+/)));

const isFlag = (word: string): boolean => word.startsWith('-');
const singleFlags = (word: string): string[] =>
  /^-[a-z]+$/i.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [word];

/**
 * Git and rm accept flags in any position, so the rule `rm -rf *` also matches `rm -f x -r`. Other programs are left
 * out, because they may pass a flag on to another program.
 */
function hasFlagsOf({ fixedWords, matches }: CommandRule, words: readonly string[]): boolean {
  const named = fixedWords.filter(isFlag);
  if (named.length === 0 || (words[0] !== 'rm' && words[0] !== 'git')) return false;
  const given = new Set(words.filter(isFlag).flatMap(singleFlags));
  const others = words.filter((word) => !isFlag(word));
  const at = fixedWords.findIndex(isFlag);
  return (
    named.flatMap(singleFlags).every((flag) => given.has(flag)) &&
    matches([...others.slice(0, at), ...named, ...others.slice(at)])
  );
}

/** A rule that the command could match, depending on the run-time value of a computed argument. */
export function possiblyMatchingRule(command: ShellCommand, rules: readonly CommandRule[]): CommandRule | undefined {
  if (rules.length === 0) return undefined;
  return normalisedForms(command, programName(command.args)).flatMap((form) => {
    const at = form.findIndex((arg) => arg.computed);
    const { text = '', computed } = form[at] ?? {};
    const start = text.replace(/[$`{~].*/s, '');
    const couldBe = (word: string | undefined): boolean =>
      word?.startsWith(start) === true && (computed?.mayBeFlag === true || start !== '' || !word.startsWith('-'));
    return rules.filter(
      ({ fixedWords }) =>
        couldBe(fixedWords[at]) && form.slice(0, at).every((arg, index) => arg.text === fixedWords[index]),
    );
  })[0];
}

/** The command's variables that can load code, as `NAME=value`. */
export const codeLoadingAssignments = ({ variables }: ShellCommand): string[] =>
  variables.filter(loadsCode).map(({ name, value }) => `${name}=${value.text}`);

/** The rule that allows the command. If a variable or git option can load code, the rule must include it. */
export function allowingRule(command: ShellCommand, rules: readonly CommandRule[]): CommandRule | undefined {
  if (rules.length === 0) return undefined;
  const { args, prefix } = command;
  const git = asGit(command);
  const written = textsOf(args);
  const loaders = codeLoadingAssignments(command);
  const loadsNoCode = loaders.length === 0 && git?.hasSafeOptions !== false;
  const forms = loadsNoCode ? [written, ...normalisedForms(command, trustedProgramName(args)).map(textsOf)] : [];
  const prefixes = loaders.every((each) => prefix.includes(each)) ? [loaders, prefix] : [loaders];
  const nameLength = git?.hasSafeOptions === false ? args.length - git.args.length : 1;
  // A rule must name the wrapped program: `Bash(timeout *)` allows nothing, but `Bash(timeout 60 make *)` allows make.
  const namesPrefix = ({ fixedWords, matches }: CommandRule): boolean =>
    prefixes.some((leading) => fixedWords.length >= leading.length + nameLength && matches([...leading, ...written]));
  return rules.find((rule) => forms.some(rule.matches) || namesPrefix(rule));
}
