import type { Tool } from '@helve/core';
import { BASE_PROMPT } from '../system-prompt.ts';
import type { SubagentDefinition } from '../types.ts';

export interface SubagentType extends Omit<SubagentDefinition, 'file'> {
  file?: string;
  /** It runs in plan mode, whatever the parent's mode is, and has no tool whose purpose is to change something. */
  isReadOnly?: boolean;
}

const ROLE =
  'You are a subagent: another agent gave you this task, and sees only your last reply. Put all that it needs there, with paths.';

/** A subagent starts no other one, cannot change the mode, and does not give the turn's answer. */
const MAIN_AGENT_TOOLS = ['Agent', 'ExitPlanMode', 'StructuredOutput'];
/** In plan mode, these cannot change anything either. */
const INSPECTING_TOOLS = ['Bash', 'Job'];

const BUILT_IN_TYPES: SubagentType[] = [
  { name: 'general-purpose', description: 'the default; has your tools', body: BASE_PROMPT, disallowedTools: [] },
  {
    name: 'Explore',
    description: 'read-only research',
    body: `${BASE_PROMPT}\n- You can only read. Search widely, and stop once you have the answer.`,
    disallowedTools: [],
    isReadOnly: true,
  },
];

/** A definition replaces the built-in type of the same name. */
export function subagentTypes(definitions: readonly SubagentDefinition[]): SubagentType[] {
  const all = [...BUILT_IN_TYPES, ...definitions];
  return [...new Map(all.map((type) => [type.name.toLowerCase(), type])).values()];
}

export const systemPromptOf = ({ body }: SubagentType): string => `${body || BASE_PROMPT}\n\n${ROLE}`;

/** Those of the parent's tools that a subagent of this type gets. */
export function toolsFor(type: SubagentType, parentTools: readonly Tool[]): Tool[] {
  const isIn = (entries: readonly string[], tool: Tool): boolean => entries.some((entry) => namesTool(entry, tool));
  return parentTools.filter(
    (tool) =>
      !isIn([...MAIN_AGENT_TOOLS, ...type.disallowedTools], tool) &&
      isIn(type.tools ?? ['*'], tool) &&
      (!type.isReadOnly || tool.isAlwaysReadOnly || isIn(INSPECTING_TOOLS, tool)),
  );
}

/** What cannot be honoured in a definition's lists of tools, as sentences for the user. */
export function toolListProblems(
  { file, tools = [], disallowedTools }: SubagentType,
  parentTools: readonly Tool[],
): string[] {
  const hasPattern = (entry: string): boolean => entry.includes('(');
  const unknown = tools.filter((entry) => !parentTools.some((tool) => namesTool(entry, tool)));
  return [
    ...(unknown.length ? [`${file}: these tools are not available: ${unknown.join(', ')}.`] : []),
    ...[...tools, ...disallowedTools]
      .filter(hasPattern)
      .map((entry) => `${file}: ${entry} stands for the whole tool. Use a permission rule to limit its input.`),
  ];
}

/** An entry is a tool's name, an MCP server's prefix, or the start of a name followed by `*`. */
function namesTool(entry: string, { name, aliases }: Tool): boolean {
  const wanted = entry.replace(/\(.*/s, '').toLowerCase();
  const prefix = wanted.endsWith('*') ? wanted.slice(0, -1) : `${wanted}__`;
  return [name, ...aliases].some((each) => each.toLowerCase() === wanted || each.toLowerCase().startsWith(prefix));
}
