import { Prose, type ToolView } from '@helve/ui';
import type { AskUserData, AskUserInput } from './types.ts';

export const askUserView: ToolView<AskUserInput, AskUserData> = {
  subject: ({ question }) => question,
  summary: ({ answers }) => (answers.length === 0 ? 'not answered' : ''),
  Result: ({ data }) => <Prose text={data.answers.join('\n')} tone="accent" />,
};
