import type { AskedQuestion, AskUserInput } from './types.ts';

export function questionsOf({ questions = [], question, ...rest }: AskUserInput): AskedQuestion[] {
  // Some models fill every field, so an empty `question` beside `questions` is not a question.
  return question || questions.length === 0 ? [{ question: question ?? '', ...rest }, ...questions] : questions;
}

/** Formats the answers for the model. */
export function describeAnswers(answers: readonly string[]): string {
  if (answers.length === 0) {
    return 'The user declined to answer. Do not ask again: use your judgement and say what you assumed, or stop.';
  }
  if (answers.length === 1) return `The user answered: ${answers[0]}`;
  return ['The user answered:', ...answers.map((answer) => `- ${answer}`)].join('\n');
}
