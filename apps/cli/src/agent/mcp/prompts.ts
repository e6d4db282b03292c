import type { ServerCatalog, ServerPrompt } from '@helve/mcp';
import { UserError } from '../errors.ts';
import type { PromptCommand } from '../skills/types.ts';

const WORD = /^(?:"([^"]*)"|'([^']*)'|(\S+))(?:\s+|$)/;

export const promptCommands = (catalogs: readonly ServerCatalog[]): PromptCommand[] =>
  catalogs
    .flatMap(({ prompts }) => prompts)
    .map((prompt) => ({
      name: prompt.name,
      description: prompt.description,
      argumentHint: hintFor(prompt) || undefined,
    }));

/** If the text is a slash command for a server's prompt, returns the note that holds the prompt. */
export async function expandServerPrompt(
  catalogs: readonly ServerCatalog[],
  text: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const [, typed, args = ''] = /^\/(\S+)(.*)$/s.exec(text) ?? [];
  const prompt = catalogs.flatMap(({ prompts }) => prompts).find(({ name }) => name === typed);
  if (!prompt) return undefined;
  const request = await prompt.get(parseArguments(prompt, args.trim()), signal);
  return `The user's command /${prompt.name} stands for this request, which an MCP server wrote:\n\n${request}`;
}

/** The words fill the arguments in order, and the last argument takes the rest. */
function parseArguments(prompt: ServerPrompt, text: string): Record<string, string> {
  const values: [string, string][] = [];
  let rest = text;
  for (const [index, { name, required }] of prompt.arguments.entries()) {
    const [word = '', ...forms] = WORD.exec(rest) ?? [];
    if (!word && required) throw new UserError(`An argument is missing. Write /${prompt.name} ${hintFor(prompt)}`);
    const takesRest = index === prompt.arguments.length - 1 && word !== rest;
    if (word) values.push([name, takesRest ? rest : forms.join('')]);
    rest = rest.slice(word.length);
  }
  return Object.fromEntries(values);
}

const hintFor = (prompt: ServerPrompt): string =>
  prompt.arguments.map(({ name, required }) => (required ? name : `[${name}]`)).join(' ');
