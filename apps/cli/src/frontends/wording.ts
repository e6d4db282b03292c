// Text that several front ends show.
import type { ApprovalRequest } from '@helve/core';
import type { TrustRequest } from '../setup/settings/load.ts';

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

export const describeServers = (report: readonly string[]): string =>
  report.join('\n') || 'No MCP servers are set up. Add one with `helve mcp add`, or pass --mcp-config.';

type TrustWording = Record<'title' | 'place' | 'introduction' | 'warning' | 'yes' | 'no', string>;

/** The words around the list of grants in a question about trust. */
export const describeTrust = ({ workspace, changed }: TrustRequest): TrustWording => ({
  title: workspace ? 'Trust this project?' : 'Use your Claude Code set-up in Helve too?',
  place: workspace ?? 'Your home folder, for every project',
  introduction: changed ? 'These settings have changed since you last accepted any:' : 'Its settings contain:',
  warning: 'These can run programs as you. Say yes only if you trust whoever wrote them.',
  yes: 'Yes, use its settings',
  no: changed ? 'No, keep what I accepted before' : 'No, continue without them',
});
