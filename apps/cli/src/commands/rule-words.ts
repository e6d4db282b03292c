// Claude Code's rule flags take several words, as in `--disallowedTools Edit "Bash(rm *)"`. In Helve a prompt can follow
// them too, so a word is taken only if it can be nothing but a rule.
import { splitRules } from '@helve/policy';
import type { Flags } from '../setup/flags.ts';
import { builtInTools } from '../tools.ts';

const RULE_FLAG = /^--(dis)?allowed(?:Tools|-tools)(=|$)/;
const RULE_WITH_PATTERN = /^[A-Z]\w*\(.*\)$|^mcp__[\w*-]+(\(.*\))?$/s;
/** Helve offers some of these only at times, and scripts written for Claude Code name the others. */
const OTHER_TOOLS =
  'Agent AskUserQuestion EnterPlanMode ExitPlanMode LS MultiEdit NotebookEdit Skill Task TodoWrite ToolSearch WebFetch WebSearch';

function isRules(word: string): boolean {
  const known = [...builtInTools({ canAnswer: true }).map(({ name }) => name), ...OTHER_TOOLS.split(' ')];
  const rules = splitRules(word);
  return rules.length > 0 && rules.every((rule) => known.includes(rule) || RULE_WITH_PATTERN.test(rule));
}

/** Gives each rule a flag of its own. `last` is the last word that was taken without one. */
export function expandRuleFlags(args: readonly string[]): { args: string[]; last: Flags['lastRuleWord'] } {
  const [rest, expanded] = [[...args], [] as string[]];
  let last: Flags['lastRuleWord'];
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    if (arg === '--') return { args: [...expanded, arg, ...rest], last };
    const [matched, dis, equals] = RULE_FLAG.exec(arg) ?? [];
    if (!matched) {
      expanded.push(arg);
      continue;
    }
    // In `helve tool --allowedTools Edit Read '{}'`, Read is the tool to run.
    const awaitsToolName = expanded.includes('tool') && !/^\w/.test(expanded[expanded.indexOf('tool') + 1] ?? '');
    const flag = dis ? 'disallowedTools' : 'allowedTools';
    expanded.push(`--${flag}`, ...(equals ? [arg.slice(matched.length)] : rest.splice(0, 1)));
    while (!equals && !awaitsToolName && rest[0] !== undefined && isRules(rest[0])) {
      last = { flag, word: rest[0] };
      expanded.push(`--${flag}`, ...rest.splice(0, 1));
    }
  }
  return { args: expanded, last };
}
