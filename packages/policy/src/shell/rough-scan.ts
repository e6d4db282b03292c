import { literalArg } from '../command/args.ts';
import type { AnalysisEnvironment, ShellCommand } from '../command/types.ts';

const LEADING_WORD =
  /^(\w+=.*|-.*|\d+\w?|!|if|then|elif|else|do|while|until|time|sudo|env|eval|exec|command|nohup|timeout|(ba)?sh)$/;
const MAX_WORDS = 40;

/**
 * Guesses the commands in text that is too complex to analyse, in one pass that ignores quotes. The guess never allows
 * anything. It only stops a denied command from being hidden in a very long line.
 */
export function roughScan(line: string, { cwd, home }: AnalysisEnvironment): ShellCommand[] {
  const plain = line.replace(/["'\\]/g, '').replace(/\$HOME\b|\$\{HOME\}|(?<=\s)~/g, () => home);
  return [...new Set(plain.split(/[;&|(){}`\n\0]+/))].flatMap((segment) => {
    const words = segment.trim().split(/\s+/, MAX_WORDS);
    const start = words.findIndex((word) => !LEADING_WORD.test(word));
    if (start < 0) return [];
    return {
      kind: 'command',
      args: words.slice(start).map(literalArg),
      prefix: [],
      variables: [],
      cwd,
      role: 'passthrough',
    };
  });
}
