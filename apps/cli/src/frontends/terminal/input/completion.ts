import { mentionOf } from '../../../agent/attachments/mentions.ts';
import type { Agent } from '../../../agent/types.ts';
import { allCommands, findCommand } from '../commands/registry.ts';
import type { PathIndex } from './paths.ts';

interface Suggestion {
  label: string;
  description?: string;
  /** What replaces the word. */
  text: string;
  /** Nothing more has to be typed, so Enter also submits it. */
  isComplete?: boolean;
}

export interface Completion {
  /** The text before the cursor that a suggestion replaces. */
  word: string;
  suggestions: Suggestion[];
}

export type Completer = (beforeCursor: string) => Completion | undefined;

const MAX_SUGGESTIONS = 50;

/** Completes `/commands`, their first argument, `@paths` and `@server:resources`. */
export function createCompleter(agent: Agent, paths: PathIndex): Completer {
  return (typed) => {
    if (/^\/[^\s/]*$/.test(typed)) return { word: typed, suggestions: commandsFor(typed.slice(1), agent) };

    const [, name = '', argument = ''] = /^\/(\w+) +(\S+)$/.exec(typed) ?? [];
    const choices = findCommand(name)?.choices?.(agent);
    if (choices) {
      const matching = choices.filter((choice) => choice.toLowerCase().startsWith(argument.toLowerCase()));
      return { word: argument, suggestions: matching.map((choice) => ({ label: choice, text: `${choice} ` })) };
    }

    const word = /(?<=^|\s)@("[^"\n]*|[^\s"]*)$/.exec(typed)?.[0];
    if (word === undefined || /^(!|\/run )/.test(typed)) return undefined;
    const start = word.replace(/^@"?/, '');
    return {
      word,
      suggestions: [...paths.find(start, MAX_SUGGESTIONS).map(pathSuggestion), ...resourcesFor(start, agent)],
    };
  };
}

/** Enter takes the first suggestion, so an exact name comes first. `/fix` also finds `/git:fix` and `/quick-fix`, last. */
function commandsFor(start: string, agent: Agent): Suggestion[] {
  const asWords = (name: string): string => ` ${name.replace(/[-_:]/g, ' ')}`;
  const rank = (name: string): number => Number(name === start) + Number(name.startsWith(start));
  const matching = allCommands(agent).filter(({ name }) => asWords(name).includes(asWords(start)));
  matching.sort((a, b) => rank(b.name) - rank(a.name));
  return matching.map(({ name, argument, summary }) => ({
    label: `/${name} ${argument ?? ''}`,
    description: summary,
    text: `/${name} `,
    isComplete: !argument || argument.startsWith('['),
  }));
}

function resourcesFor(start: string, { mcp }: Agent): Suggestion[] {
  return (mcp?.catalogs() ?? [])
    .flatMap((server) =>
      server.resources.map(({ uri, name }) => ({ label: `${server.name}:${uri}`, description: name })),
    )
    .filter(({ label, description }) => `${label} ${description}`.toLowerCase().includes(start.toLowerCase()))
    .slice(0, MAX_SUGGESTIONS)
    .map((resource) => ({ ...resource, text: `${mentionOf(resource.label)} ` }));
}

/** A folder gets no closing quote or space, so that completion can continue inside it. */
function pathSuggestion(path: string): Suggestion {
  const quote = /\s/.test(path) ? '"' : '';
  return { label: path, text: `@${quote}${path}${path.endsWith('/') ? '' : `${quote} `}` };
}
