/** Formats the answers for the model. */
export function describeAnswers(answers: readonly string[]): string {
  if (answers.length === 0) {
    return 'The user declined to answer. Do not ask again: use your judgement and say what you assumed, or stop.';
  }
  if (answers.length === 1) return `The user answered: ${answers[0]}`;
  return ['The user answered:', ...answers.map((answer) => `- ${answer}`)].join('\n');
}
