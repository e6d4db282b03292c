import type { SyntaxNode } from 'unbash';
import { EXIT_ONE_MEANS } from './constants.ts';

/** Returns the meaning of exit code 1, if it can only have come from a command for which it is a normal result. */
export async function meaningOfExitOne(command: string, output: string): Promise<string | undefined> {
  // A failed `cd` or redirection also exits with 1, and bash then prints an error.
  if (/^bash: /m.test(output)) return undefined;
  const { parse } = await import('unbash');
  const { commands, errors } = parse(command);
  const last = commands.at(-1);
  const mayEndEarly = /\b(set\s+-\w*[eo]|pipefail|exit|exec|source)\b/.test(command.slice(0, last?.pos));
  return last && !errors?.length && !mayEndEarly ? exitOneMeaningOf(last) : undefined;
}

function exitOneMeaningOf(node: SyntaxNode | undefined): string | undefined {
  switch (node?.type) {
    case 'Statement':
      return exitOneMeaningOf(node.command);
    case 'Pipeline':
      return node.prefixes.some(({ type }) => type === 'Negation') ? undefined : exitOneMeaningOf(node.commands.at(-1));
    case 'AndOr': {
      const isHarmless = (part: SyntaxNode): boolean =>
        ['cd', 'echo'].includes(wordsOf(part)[0] ?? '') || !!exitOneMeaningOf(part);
      return node.commands.every(isHarmless) ? node.commands.map(exitOneMeaningOf).findLast(Boolean) : undefined;
    }
    case 'Command': {
      const [path = '', ...words] = wordsOf(node);
      const name = path.slice(path.lastIndexOf('/') + 1);
      const subcommand = words.find((word, index) => !word.startsWith('-') && !/^-[Cc]$/.test(words[index - 1] ?? ''));
      return EXIT_ONE_MEANS.get(name) ?? EXIT_ONE_MEANS.get(`${name} ${subcommand}`);
    }
    default:
      return undefined;
  }
}

const wordsOf = (node: SyntaxNode): string[] =>
  node.type === 'Command' && node.name
    ? [node.name, ...node.args].map((word) => (word.type === 'Word' ? word.value : ''))
    : [];
