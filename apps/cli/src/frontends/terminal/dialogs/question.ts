import type { Question } from '@helve/core';
import { proseRows } from '@helve/ui/internal';
import { markdownRows } from '../markdown/stream.ts';
import type { Choice } from './choices.ts';
import { askedBy, type DialogFactory } from './dialog.ts';
import { Menu } from './menu.ts';

const KINDS = {
  question: {
    title: 'Question',
    typed: 'Something else',
    placeholder: 'Type it here',
    hint: 'Enter to answer · Esc to decline',
    rows: (text: string, columns: number): string[] => proseRows({ text }, columns),
  },
  plan: {
    title: 'Go on with this plan?',
    typed: 'No, revise it',
    placeholder: 'Tell the model what to change',
    hint: 'Enter to choose · Esc to stay in plan mode',
    rows: markdownRows,
  },
};

/** A tool's question. The user can always type an answer, or decline. */
export function questionDialog({
  text,
  choices = [],
  multiple,
  isPlan,
  subagent,
}: Question): DialogFactory<string[] | undefined> {
  const { title, typed, placeholder, hint, rows } = KINDS[isPlan ? 'plan' : 'question'];
  return (close) => {
    const offered = choices.map(
      (choice): Choice => ({
        ...choice,
        isCheckbox: multiple,
        choose: ({ checked }) => close(checked.length > 0 ? checked : [choice.label]),
      }),
    );
    const own: Choice = {
      label: choices.length > 0 ? typed : 'Your answer',
      placeholder,
      choose: (answer) => {
        const answers = [...answer.checked, answer.text].filter(Boolean);
        if (answers.length > 0) close(answers);
      },
    };
    return new Menu({
      title,
      note: subagent === undefined ? undefined : askedBy(subagent),
      body: (columns) => rows(text, columns),
      choices: [...offered, own],
      hint: `${multiple ? 'Space to select · ' : ''}${hint}`,
      cancel: () => close(undefined),
    });
  };
}
