import type { ApprovalRequest } from '@helve/core';

/** What the answer "always" would do, such as `allow Bash(npm test *)`. It is empty if there is no such answer. */
export function describeAlways({ host, suggestions }: ApprovalRequest): string {
  if (host) return `allow ${host} in this project`;
  const [allowed, excluded] = (['allow', 'excludedCommands'] as const).map((name) =>
    suggestions.flatMap(({ list, rule }) => (list === name ? [rule] : [])).join(', '),
  );
  return [allowed && `allow ${allowed}`, excluded && `run ${excluded} outside the sandbox`]
    .filter(Boolean)
    .join(' and ');
}
