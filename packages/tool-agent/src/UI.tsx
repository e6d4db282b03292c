import { count, Markdown, Prose, type ToolView } from '@helve/ui';
import type { AgentData, AgentInput } from './types.ts';

/** How a call of `Agent` looks in a terminal. */
export const agentView: ToolView<AgentInput, AgentData> = {
  subject: ({ description, subagent_type }) =>
    subagent_type && subagent_type !== 'general-purpose' ? `${subagent_type}: ${description}` : description,
  summary: ({ calls, tokens }) =>
    [calls && count(calls, 'call'), tokens && count(tokens, 'token')].filter(Boolean).join(' · '),
  Result: ({ text, isError, expanded }) =>
    isError ? <Prose text={text} tone="muted" /> : expanded && <Markdown text={text} />,
  question: 'Start this subagent?',
  Preview: ({ input }) => <Prose text={input.prompt} />,
};
