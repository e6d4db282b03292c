import type { Validation } from '@helve/core';
import type { AgentInput, SubagentType } from './types.ts';
import { findType } from './utils.ts';

export function validateInput(input: AgentInput, types: readonly SubagentType[]): Validation {
  const message = problemOf(input, types);
  return message ? { ok: false, message } : { ok: true };
}

function problemOf(
  { prompt, subagent_type, isolation }: AgentInput,
  types: readonly SubagentType[],
): string | undefined {
  if (!prompt.trim()) return 'The prompt is empty. A subagent sees nothing else, so describe the whole task.';
  if (isolation) return 'isolation is not supported: a subagent works on the same files as you. Leave it out.';
  if (findType(types, subagent_type)) return undefined;
  const names = types.map(({ name }) => name).join(', ');
  return `There is no subagent type ${JSON.stringify(subagent_type)}. The types are: ${names}.`;
}
