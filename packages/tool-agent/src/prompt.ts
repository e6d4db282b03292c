import type { SubagentType } from './types.ts';
import { listTypes } from './utils.ts';

export const promptFor = (types: readonly SubagentType[]): string =>
  `Gives a large, separate task to a subagent, and returns its final answer. It sees only your prompt. Calls in one reply run in parallel. Types:\n${listTypes(types)}`;
