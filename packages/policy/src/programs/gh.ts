// Recognises the GitHub CLI's queries, which one rule can allow together.

import { programName, textsOf, withGlobMatches } from '../command/args.ts';
import { isOneOf, lookUpRow } from '../command/lookup.ts';
import type { ShellCommand } from '../command/types.ts';
import { parseOptions } from './options.ts';

/** The words of the pattern that matches every query. */
export const GH_QUERIES = ['gh', '(read-only)'];

const QUERY_ACTIONS: Readonly<Record<string, string>> = {
  pr: 'view list diff checks status',
  issue: 'view list status',
  run: 'view list watch',
  workflow: 'view list',
  repo: 'view list',
  release: 'view list',
  gist: 'view list',
  ruleset: 'view list check',
  label: 'list',
  cache: 'list',
  search: 'code commits issues prs repos',
};

/** A field or a body is left out, because it makes the request a POST and can send a file. */
const API_FLAGS = '-i -qtX= --jq= --template= --method= --cache= --include --paginate --slurp --silent -H= --header=';
const QUERY_FLAGS = '-qtR= --jq= --template= --repo= --search= -S=';

/** Whether the command only reads from the user's usual GitHub host. */
export function isGhQuery({ args: all, variables }: ShellCommand): boolean {
  if (programName(all) !== 'gh' || variables.some(({ name }) => /^GH_(HOST|REPO)$|_proxy$/i.test(name))) return false;
  const [group, ...args] = withGlobMatches(all.slice(1));
  if (!group || all.some(({ computed }) => computed)) return false;
  if (group.text === 'api') {
    const { isUnderstood, operands, valuesOf } = parseOptions(args, API_FLAGS);
    return (
      isUnderstood &&
      textsOf(operands).every(isOnGitHub) &&
      textsOf(valuesOf('-X', '--method')).every((method) => /^get$/i.test(method)) &&
      textsOf(valuesOf('-H', '--header')).every((header) => /^(accept|x-github-api-version):/i.test(header))
    );
  }
  if (!isOneOf(args[0]?.text ?? '', lookUpRow(QUERY_ACTIONS, group.text) ?? '')) return false;
  const { has, operands, valuesOf } = parseOptions(args, QUERY_FLAGS);
  // In `gh run list`, `-w` selects a workflow.
  const opensBrowser = has('--web') || (has('-w') && `${group.text} ${args[0]?.text}` !== 'run list');
  const repositories = textsOf([...valuesOf('-R', '--repo'), ...(group.text === 'repo' ? operands : [])]);
  return !opensBrowser && textsOf(operands).every(isOnGitHub) && repositories.every(isRepositoryOnGitHub);
}

const isOnGitHub = (word: string): boolean => !word.includes('://') || /^https:\/\/(api\.)?github\.com\//.test(word);

/** A repository can also be given as `HOST/OWNER/REPO` or as a URL. */
const isRepositoryOnGitHub = (name: string): boolean => /^((https:\/\/)?github\.com\/)?[\w.-]+(\/[\w.-]+)?$/.test(name);
