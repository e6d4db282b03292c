import type { User } from '@helve/core';
import type { Scope } from '@helve/runtime';

/** The parent's user, who is told which subagent asks, and in which folder. */
export function userForSubagent({ approve, answer }: User, subagent: string, parent: Scope, cwd: () => string): User {
  return {
    // A read-only subagent is in plan mode, which would ask about things that the parent's mode has already decided.
    approve:
      approve &&
      ((request, signal) => {
        if (parent.mode === 'dontAsk') return { allow: false, reason: 'Do nothing that needs approval.' };
        if (request.allowedInAuto && ['auto', 'bypassPermissions'].includes(parent.mode)) return true;
        return approve({ ...request, subagent, cwd: cwd() }, signal);
      }),
    answer: answer && ((question, signal) => answer({ ...question, subagent }, signal)),
  };
}
