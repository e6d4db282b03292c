import { expect, test } from 'bun:test';
import { createHarness, describeConformance } from '@helve/testkit';
import { askUserTool } from '../src/main.ts';

const input = {
  question: 'Which database?',
  options: [{ label: 'SQLite', description: 'One file' }, { label: 'Postgres' }],
};

async function ask(given, answer) {
  await using harness = createHarness({ tools: [askUserTool], permissions: {}, answer });
  return await harness.run('AskUserQuestion', given);
}

describeConformance(askUserTool, { test, input, answer: async () => ['SQLite'] });

test('shows the question and its options to the user without asking for approval', async () => {
  const questions = [];
  const result = await ask({ ...input, multiSelect: true }, async (question) => {
    questions.push(question);
    return ['SQLite', 'Postgres'];
  });
  expect(questions).toEqual([{ text: input.question, choices: input.options, multiple: true }]);
  expect(result).toMatchObject({
    text: 'The user answered:\n- SQLite\n- Postgres',
    data: { answers: ['SQLite', 'Postgres'] },
  });
});

test('passes on a typed answer', async () => {
  expect((await ask({ question: 'What name?' }, async () => ['小明'])).text).toBe('The user answered: 小明');
});

test('tells the model that the user declined, without reporting an error', async () => {
  const result = await ask(input, async () => undefined);
  expect(result).toMatchObject({ isError: false, data: { answers: [] } });
  expect(result.text).toContain('declined');
});

test('one entry in questions gives the same result as a plain question', async () => {
  const answer = async () => ['SQLite'];
  expect(await ask({ questions: [{ ...input, header: 'Database' }] }, answer)).toEqual(await ask(input, answer));
});

test('asks several questions in turn, until one is declined', async () => {
  const replies = [['SQLite'], undefined, ['never asked']];
  const questions = [input, { question: 'What name?' }, { question: 'Which port?' }];
  const result = await ask({ questions }, async () => replies.shift());
  expect(result.text).toStartWith('Which database?\nThe user answered: SQLite\n\nWhat name?\nThe user declined');
  expect(result.data.byQuestion.map(({ answers }) => answers)).toEqual([['SQLite'], []]);
});

test('fails when nobody can answer', async () => {
  expect((await ask(input, undefined)).isError).toBe(true);
});

test.each([
  [{ question: ' ' }, 'question is empty'],
  [{ questions: [] }, 'question is empty'],
  [{ questions: [input, { question: '' }] }, 'question is empty'],
  [{ question: 'Which?', options: [{ label: '' }] }, 'empty label'],
  [{ question: 'Which?', options: [{ label: 'A' }, { label: 'A ' }] }, 'Two options are labelled "A"'],
  [{ question: 'Which?', options: [...'abcdefghi'].map((label) => ({ label })) }, 'options'],
])('refuses %j before asking', async (bad, message) => {
  const result = await ask(bad, () => expect.unreachable());
  expect(result.isError).toBe(true);
  expect(result.text).toContain(message);
});
