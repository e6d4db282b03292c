import { literal } from './args.ts';
import type { Command, Surroundings } from './types.ts';

const LEAD_IN =
  /^(\w+=.*|-.*|\d+\w?|!|if|then|elif|else|do|while|until|time|sudo|env|eval|exec|command|nohup|timeout|(ba)?sh)$/;
const MOST_WORDS = 40;

/**
 * Guesses at the commands in text that is too much to follow, in one pass and with no regard for quotes.
 * Nothing is allowed by this guess. It only keeps a forbidden command from passing in a crowd.
 */
export function skim(line: string, { cwd, home }: Surroundings): Command[] {
  const plain = line.replace(/["'\\]/g, '').replace(/\$HOME\b|\$\{HOME\}|(?<=\s)~/g, () => home);
  return [...new Set(plain.split(/[;&|(){}`\n\0]+/))].flatMap((segment) => {
    const words = segment.trim().split(/\s+/, MOST_WORDS);
    const start = words.findIndex((word) => !LEAD_IN.test(word));
    if (start < 0) return [];
    return { kind: 'command', args: words.slice(start).map(literal), prefix: [], variables: [], cwd, role: 'plumbing' };
  });
}
