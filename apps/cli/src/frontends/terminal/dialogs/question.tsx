import type { Question } from '@helve/core';
import { draw, Prose } from '@helve/ui';
import type { Choice } from './choices.ts';
import type { DialogFactory } from './dialog.ts';
import { Menu } from './menu.ts';

/** A tool's question. The user can always type an answer, or decline. */
export function questionDialog({ text, choices = [], multiple }: Question): DialogFactory<string[] | undefined> {
  return (close) => {
    const offered = choices.map(
      (choice): Choice => ({
        ...choice,
        isCheckbox: multiple,
        choose: ({ checked }) => close(checked.length > 0 ? checked : [choice.label]),
      }),
    );
    const own: Choice = {
      label: choices.length > 0 ? 'Something else' : 'Your answer',
      placeholder: 'Type it here',
      choose: (answer) => {
        const answers = [...answer.checked, answer.text].filter(Boolean);
        if (answers.length > 0) close(answers);
      },
    };
    return new Menu({
      title: 'Question',
      body: (columns) => draw(<Prose text={text} />, columns),
      choices: [...offered, own],
      hint: `${multiple ? 'Space to select · ' : ''}Enter to answer · Esc to decline`,
      cancel: () => close(undefined),
    });
  };
}
