import { count, Prose, type ToolView } from '@helve/ui';
import type { AskUserData, AskUserInput } from './types.ts';
import { questionsOf } from './utils.ts';

export const askUserView: ToolView<AskUserInput, AskUserData> = {
  subject(input) {
    const questions = questionsOf(input);
    return questions.length > 1 ? count(questions.length, 'question') : (questions[0]?.question ?? '');
  },
  summary: ({ answers }) => (answers.length === 0 ? 'not answered' : ''),
  Result({ data }) {
    const lines = data.byQuestion?.map(
      ({ question, answers }) => `${question} ${answers.join(', ') || 'Not answered'}`,
    );
    return <Prose text={(lines ?? data.answers).join('\n')} tone="accent" />;
  },
};
