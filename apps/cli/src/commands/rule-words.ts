// Claude Code's rule flags take several words, as in `--disallowedTools Edit "Bash(rm *)"`. In Helve a prompt can follow
// them too, so a word is taken only if it can be nothing but a rule.
import { splitRules } from '@helve/policy';
import type { Flags } from '../setup/flags.ts';

const RULE_FLAG = /^--(dis)?allowed(?:Tools|-tools)(=|$)/;
const RULE_WITH_PATTERN = /^[A-Z]\w*\(.*\)$|^mcp__[\w*-]+(\(.*\))?$/s;
/** Helve offers some of these only at times, and scripts written for Claude Code name the others. */
const OTHER_TOOLS =
  'Agent BashOutput EnterPlanMode KillShell LS MultiEdit NotebookEdit NotebookRead Skill SlashCommand Task TaskOutput TaskStop TodoRead TodoWrite ToolSearch WebSearch';

async function knownToolNames(): Promise<string[]> {
  const { builtInTools } = await import('../tools.ts');
  return [...builtInTools({ canAnswer: true }).map(({ name }) => name), ...OTHER_TOOLS.split(' ')];
}

/** The index of the next rule, or -1. A tool name that Helve does not know must not hide the deny rules after it. */
async function nextRule(words: readonly string[], flag: string): Promise<number> {
  if (words[0] === undefined || words[0].startsWith('-')) return -1;
  const known = await knownToolNames();
  const isRules = (word: string): boolean => {
    const rules = splitRules(word);
    return rules.length > 0 && rules.every((rule) => known.includes(rule) || RULE_WITH_PATTERN.test(rule));
  };
  const index = flag === 'allowedTools' ? 0 : words.findIndex((word) => isRules(word) || !/^[A-Z]\w*$/.test(word));
  return isRules(words[index] ?? '') ? index : -1;
}

/** Gives each rule a flag of its own. `last` is the last word that was taken without one. */
export async function expandRuleFlags(
  args: readonly string[],
): Promise<{ args: string[]; last: Flags['lastRuleWord'] }> {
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
    if (equals || awaitsToolName) continue;
    for (let index = await nextRule(rest, flag); index >= 0; index = await nextRule(rest, flag)) {
      const [word = ''] = rest.splice(index, 1);
      last = { flag, word };
      expanded.push(`--${flag}`, word);
    }
  }
  return { args: expanded, last };
}
