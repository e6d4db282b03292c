import type { CommandResult, Job, ToolResult } from '@helve/core';
import type { SyntaxNode } from 'unbash';
import { EXIT_ONE_MEANS } from './constants.ts';
import type { BashData } from './types.ts';

export function started({ id }: Job): ToolResult<BashData> {
  return {
    content: `Started ${id} in the background. Use Job to read its output, wait for it or stop it.`,
    data: { kind: 'background', jobId: id },
    isError: false,
  };
}

export async function finished(
  command: string,
  timeoutMs: number,
  result: CommandResult,
): Promise<ToolResult<BashData>> {
  const { ending, output, notices, sandboxHint } = result;
  const code = ending.kind === 'exit' ? ending.code : undefined;
  const answer = code === 1 ? await answerOf(command, output) : undefined;
  const status = answer ? `Exit code 1: ${answer}` : statusOf(result, timeoutMs);
  const notes = [status, ...notices, sandboxHint].filter(Boolean).map((note) => `[${note}]`);
  const text = output.endsWith('\n') ? output.slice(0, -1) : output;
  return {
    content: [text.trim() ? text : '(no output)', ...notes].join('\n'),
    data: { kind: 'finished', status, ...result },
    isError: code !== 0 && !answer,
  };
}

function statusOf({ ending }: CommandResult, timeoutMs: number): string {
  switch (ending.kind) {
    case 'exit':
      return ending.code === 0 ? '' : `Exit code ${ending.code}`;
    case 'signal':
      return `Killed by ${ending.signal}`;
    case 'timeout':
      return `Timed out after ${timeoutMs} ms and was stopped. Raise timeout, or set run_in_background`;
    case 'abort':
      return 'Interrupted and stopped';
  }
}

/** What exit code 1 means, if only a command that answers with it can have caused it. */
async function answerOf(command: string, output: string): Promise<string | undefined> {
  // A failed `cd` or redirection gives 1 too, and bash says so.
  if (/^bash: /m.test(output)) return undefined;
  const { parse } = await import('unbash');
  const { commands, errors } = parse(command);
  const last = commands.at(-1);
  const mayEndEarly = /\b(set\s+-\w*[eo]|pipefail|exit|exec|source)\b/.test(command.slice(0, last?.pos));
  return last && !errors?.length && !mayEndEarly ? answerOfNode(last) : undefined;
}

function answerOfNode(node: SyntaxNode | undefined): string | undefined {
  switch (node?.type) {
    case 'Statement':
      return answerOfNode(node.command);
    case 'Pipeline':
      return node.prefixes.some(({ type }) => type === 'Negation') ? undefined : answerOfNode(node.commands.at(-1));
    case 'AndOr': {
      const isHarmless = (part: SyntaxNode): boolean =>
        ['cd', 'echo'].includes(wordsOf(part)[0] ?? '') || !!answerOfNode(part);
      return node.commands.every(isHarmless) ? node.commands.map(answerOfNode).findLast(Boolean) : undefined;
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
