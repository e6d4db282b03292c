import type { SuggestedRule } from '@helve/core';
import type { Places } from '../paths/places.ts';
import { type CommandPattern, compileCommandPattern } from './command-pattern.ts';
import { compilePathPattern, type PathPattern } from './path-pattern.ts';
import { PATH_RULES, parseRule, type Rule } from './syntax.ts';
import { matchesWildcard } from './wildcard.ts';

type RuleList = 'allow' | 'ask' | 'deny';
export type Access = 'read' | 'write';
export type PathRule = PathPattern & { text: string; access: Access };
export type CommandRule = CommandPattern & { text: string };

/** The rules in force, compiled, and sorted by what they are about. */
export class Rulebook {
  readonly texts: Record<RuleList | 'excludedCommands', string[]> = {
    allow: [],
    ask: [],
    deny: [],
    excludedCommands: [],
  };
  readonly paths: Record<RuleList, PathRule[]> = { allow: [], ask: [], deny: [] };
  readonly commands: Record<RuleList | 'excludedCommands', CommandRule[]> = {
    allow: [],
    ask: [],
    deny: [],
    excludedCommands: [],
  };
  readonly #tools: Record<RuleList, Rule[]> = { allow: [], ask: [], deny: [] };
  readonly #places: Places;
  readonly #realPath: (path: string) => string;

  constructor(places: Places, realPath: (path: string) => string) {
    this.#places = places;
    this.#realPath = realPath;
  }

  add(list: RuleList | SuggestedRule['list'], text: string): void {
    if (this.texts[list].includes(text)) return;
    if (list === 'excludedCommands')
      this.commands[list].push({ text, ...compileCommandPattern(text, false, this.#places.home) });
    else this.#sort(list, parseRule(text));
    this.texts[list].push(text);
  }

  /** The rule that names this tool and nothing more, or with `grant`, the tool and that grant. */
  forTool(list: RuleList, tool: string, grant?: string): string | undefined {
    return this.#tools[list].find(({ tool: name, specifier }) => {
      const isServer = name.startsWith('mcp__') && tool.startsWith(`${name}__`) && name.split('__').length === 2;
      if (!isServer && !matchesWildcard(name, tool)) return false;
      return specifier === undefined || grant === undefined ? specifier === grant : matchesWildcard(specifier, grant);
    })?.text;
  }

  forPath(list: RuleList, access: Access, paths: readonly string[]): PathRule[] {
    return this.paths[list].filter((rule) => rule.access === access && paths.some(rule.matches));
  }

  #sort(list: RuleList, rule: Rule): void {
    const { text, tool, specifier } = rule;
    const access = PATH_RULES.get(tool);
    const restricts = list !== 'allow';
    if (specifier && tool === 'Bash')
      this.commands[list].push({ text, ...compileCommandPattern(specifier, restricts, this.#places.home) });
    else if (specifier && access) {
      // An accent is one character or two, and a name looks the same either way.
      const spellings = restricts ? [specifier, specifier.normalize('NFC'), specifier.normalize('NFD')] : [specifier];
      for (const each of new Set(spellings))
        this.paths[list].push({ text, access, ...compilePathPattern(each, restricts, this.#places, this.#realPath) });
    } else this.#tools[list].push(rule);
  }
}
