/** `Tool` or `Tool(specifier)`. */
export interface ParsedRule {
  text: string;
  tool: string;
  specifier?: string;
}

const RULE = /^([A-Za-z*][\w*.:-]*)(?:\((.*)\))?$/s;

/** The rule that governs every `network` effect, whichever tool has it. */
export const FETCH_RULE = 'WebFetch';

/** The rules whose specifier is a path, and the access that each governs. */
export const PATH_RULES: ReadonlyMap<string, 'read' | 'write'> = new Map([
  ['Read', 'read'],
  ['Glob', 'read'],
  ['Grep', 'read'],
  ['Edit', 'write'],
  ['Write', 'write'],
  ['MultiEdit', 'write'],
  ['Replace', 'write'],
]);

/**
 * Explains what is wrong with a rule and how to fix it, or returns undefined. A rule may name a tool that is not
 * installed.
 */
export function ruleProblem(rule: string): string | undefined {
  const [, tool, inside] = RULE.exec(rule.trim()) ?? [];
  const specifier = inside?.trim();
  const problem = (advice: string): string => `${JSON.stringify(rule)} is not a valid rule. ${advice}`;
  if (!tool) return problem('Write Tool or Tool(pattern), such as Bash(npm run *).');
  const meant = ['Bash', ...PATH_RULES.keys()].find((name) => name.toLowerCase() === tool.toLowerCase());
  if (meant && meant !== tool) return problem(`The tool is spelled ${meant}.`);
  if (specifier === '') return problem(`Put a pattern in the parentheses, or write ${tool} alone.`);
  if (tool === 'Bash' && specifier === ':*') return problem('Put a command before :*, or write Bash alone.');
  if (PATH_RULES.has(tool) && specifier?.startsWith('!')) {
    return problem('A path pattern cannot be negated. Put the exception in a deny or ask rule.');
  }
  return undefined;
}

export function parseRule(text: string): ParsedRule {
  const problem = ruleProblem(text);
  if (problem) throw new TypeError(problem);
  const [, tool = '', inside] = RULE.exec(text.trim()) ?? [];
  const specifier = inside?.trim();
  const isBare = specifier === undefined || ((tool === 'Bash' || tool === FETCH_RULE) && specifier === '*');
  return { text: text.trim(), tool, specifier: isBare ? undefined : specifier };
}

/** Splits the value of a flag such as `--allowedTools` at the commas and spaces outside parentheses. */
export function splitRules(text: string): string[] {
  const rules: string[] = [];
  let start = 0;
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(/\\.|[(),]|\s(?!\s*\()/g)) {
    if (mark === '(') depth++;
    else if (mark === ')') depth = Math.max(0, depth - 1);
    else if (depth === 0 && mark.length === 1) {
      rules.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...rules, text.slice(start)].map((rule) => rule.trim()).filter(Boolean);
}
