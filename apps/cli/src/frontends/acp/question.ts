import type { ElicitationPropertySchema } from '@agentclientprotocol/sdk';
import { type Question, ToolError } from '@helve/core';
import { safeText } from '@helve/ui';
import { markdownContent, plainContent, titleOf } from './content.ts';
import type { Editor, Option } from './editor.ts';

type Answer = string[] | undefined;

/** Asks a tool's question: in a form if the editor has them, and otherwise as a permission request. */
export async function askQuestion(editor: Editor, question: Question, signal: AbortSignal): Promise<Answer> {
  const { text, choices = [], isPlan } = question;
  if (editor.hasForms && !isPlan) return askInForm(editor, question, signal);
  if (choices.length === 0) {
    throw new ToolError('This editor can only offer choices. Give options, or ask in your reply and end your turn.');
  }
  const options: Option<Answer>[] = [
    ...choices.map(({ label, description }) => ({
      name: description ? `${label}: ${description}` : label,
      kind: 'allow_once' as const,
      value: [label],
    })),
    { name: isPlan ? 'No, stay in plan mode' : 'Do not answer', kind: 'reject_once', value: undefined },
  ];
  const description = isPlan
    ? { title: 'Carry out this plan?', kind: 'switch_mode' as const, content: [markdownContent(safeText(text))] }
    : { title: titleOf(text), content: titleOf(text) === text ? [] : plainContent(text) };
  return (await editor.choose(description, options, signal))?.value;
}

async function askInForm(editor: Editor, question: Question, signal: AbortSignal): Promise<Answer> {
  const { text, choices = [], multiple } = question;
  const options = choices.map(({ label, description }) => ({ const: label, title: safeText(label), description }));
  const choice: ElicitationPropertySchema = multiple
    ? { type: 'array', title: 'Choose any', items: { anyOf: options } }
    : { type: 'string', title: 'Choose one', oneOf: options };
  const typed: ElicitationPropertySchema = { type: 'string', title: choices.length ? 'Something else' : 'Your answer' };
  const values = await editor.fillForm(safeText(text), choices.length ? { choice, typed } : { typed }, signal);
  const answers = [values?.choice, values?.typed].flat().filter((each) => typeof each === 'string' && each.trim());
  return answers.length > 0 ? answers.map(String) : undefined;
}
