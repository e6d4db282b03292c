import type { SubagentType } from './types.ts';
import { listTypes } from './utils.ts';

export const promptFor = (types: readonly SubagentType[]): string =>
  `Gives a large task to a subagent, which sees only your prompt, and returns its answer. Calls in one reply run in parallel. Types:\n${listTypes(types)}`;
