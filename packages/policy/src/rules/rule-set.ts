import type { BaseFolders } from '../paths/locations.ts';
import type { TemporaryRules } from '../types.ts';
import { type CommandPattern, compileCommandPattern } from './command-pattern.ts';
import { compileHostPattern, type HostPattern } from './host-pattern.ts';
import { compilePathPattern, type PathPattern } from './path-pattern.ts';
import { FETCH_RULE, PATH_RULES, type ParsedRule, parseRule } from './syntax.ts';
import { matchesWildcard } from './wildcard.ts';

type RuleList = 'allow' | 'ask' | 'deny';
export type FileAccess = 'read' | 'write';
export type PathRule = PathPattern & { text: string; access: FileAccess };
export type CommandRule = CommandPattern & { text: string };

/** The active rules, compiled and grouped by whether they match tools, paths, commands or hosts. */
export class RuleSet {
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
  readonly hosts: Record<RuleList, (HostPattern & { text: string })[]> = { allow: [], ask: [], deny: [] };
  readonly #tools: Record<RuleList, ParsedRule[]> = { allow: [], ask: [], deny: [] };
  #temporary: { list: RuleList; text: string }[] = [];
  readonly #baseFolders: BaseFolders;
  readonly #realPath: (path: string) => string;

  constructor(baseFolders: BaseFolders, realPath: (path: string) => string) {
    this.#baseFolders = baseFolders;
    this.#realPath = realPath;
  }

  add(list: RuleList | 'excludedCommands', text: string): void {
    // An "always" answer makes a temporary rule permanent.
    this.#temporary = this.#temporary.filter((rule) => rule.list !== list || rule.text !== text);
    if (this.texts[list].includes(text)) return;
    if (list === 'excludedCommands')
      this.commands[list].push({ text, ...compileCommandPattern(text, false, this.#baseFolders.home) });
    else this.#compile(list, parseRule(text));
    this.texts[list].push(text);
  }

  /** Replaces the rules of the previous call. A rule that is also permanent stays. */
  setTemporary(rules: TemporaryRules): void {
    for (const { list, text } of this.#temporary.splice(0)) this.#remove(list, text);
    for (const list of ['allow', 'deny'] as const) {
      for (const text of (rules[list] ?? []).map((rule) => rule.trim())) {
        if (this.texts[list].some((each) => each.trim() === text)) continue;
        this.add(list, text);
        this.#temporary.push({ list, text });
      }
    }
  }

  /** Finds the plain rule for this tool. If `grant` is given, finds the rule for that grant instead. */
  forTool(list: RuleList, tool: string, grant?: string): string | undefined {
    return this.#tools[list].find(({ tool: name, specifier }) => {
      const isServer = name.startsWith('mcp__') && tool.startsWith(`${name}__`) && name.split('__').length === 2;
      // Task is the older name of Agent, and rules that were written for it must still apply.
      const isAlias = name === 'Task' && tool === 'Agent';
      if (!isServer && !isAlias && !matchesWildcard(name, tool)) return false;
      if (specifier === undefined || grant === undefined) return specifier === grant;
      // As in a Bash rule, `deploy *` and `deploy:*` also match `deploy` alone.
      return matchesWildcard(specifier, grant) || specifier.replace(/[ :]\*$/, '') === grant;
    })?.text;
  }

  forPath(list: RuleList, access: FileAccess, paths: readonly string[]): PathRule[] {
    return this.paths[list].filter((rule) => rule.access === access && paths.some(rule.matches));
  }

  #remove(list: RuleList, text: string): void {
    const isOther = (rule: { text: string }): boolean => rule.text !== text;
    this.texts[list] = this.texts[list].filter((each) => each !== text);
    this.paths[list] = this.paths[list].filter(isOther);
    this.commands[list] = this.commands[list].filter(isOther);
    this.hosts[list] = this.hosts[list].filter(isOther);
    this.#tools[list] = this.#tools[list].filter(isOther);
  }

  #compile(list: RuleList, rule: ParsedRule): void {
    const { text, tool, specifier } = rule;
    const access = PATH_RULES.get(tool);
    const restricts = list !== 'allow';
    if (specifier && tool === FETCH_RULE) {
      const pattern = compileHostPattern(specifier, restricts);
      if (pattern) this.hosts[list].push({ text, ...pattern });
    } else if (specifier && tool === 'Bash')
      this.commands[list].push({ text, ...compileCommandPattern(specifier, restricts, this.#baseFolders.home) });
    else if (specifier && access) {
      // An accented letter can be composed or decomposed, and both forms look the same, so deny and ask rules match
      // both.
      const spellings = restricts ? [specifier, specifier.normalize('NFC'), specifier.normalize('NFD')] : [specifier];
      for (const each of new Set(spellings))
        this.paths[list].push({
          text,
          access,
          ...compilePathPattern(each, restricts, this.#baseFolders, this.#realPath),
        });
    } else this.#tools[list].push(rule);
  }
}
