import type { Question, User } from '@helve/core';
import { truncateMiddle } from '@helve/core';
import type { ElicitRequestFormParams, ElicitResult } from '@modelcontextprotocol/server';

export type Form = Pick<ElicitRequestFormParams, 'message' | 'requestedSchema'>;
export type FormReply = { action: ElicitResult['action']; content?: Record<string, unknown> };
type FormFields = Form['requestedSchema']['properties'];

const form = (paragraphs: string[], properties: FormFields): Form => ({
  message: paragraphs.filter(Boolean).join('\n\n'),
  requestedSchema: { type: 'object', properties },
});

/** Asks the client's user for approvals and answers through elicitation forms. */
export function userFromForms(show: (form: Form, key: string) => Promise<FormReply>): Required<User> {
  return {
    async approve({ tool, input, reasons, preview, suggestions }) {
      const subject = truncateMiddle(
        preview?.text ?? JSON.stringify(input, null, 2),
        'Decline if you need to see it all.',
      );
      const concerns = [...reasons, ...(preview?.warnings ?? [])].join('\n');
      const title = `Always allow ${suggestions.map(({ rule }) => rule).join(', ')}`;
      const fields: FormFields = suggestions.length ? { always: { type: 'boolean', title, default: false } } : {};
      const key = JSON.stringify([concerns, title, preview?.text, preview?.fingerprint]);
      const { action, content } = await show(form([`Allow ${tool}?`, concerns, subject], fields), key);
      return action === 'accept' && { allow: true, always: content?.always === true };
    },
    async answer(question) {
      const notes = question.choices?.flatMap(({ label, description }) =>
        description ? `${label}: ${description}` : [],
      );
      const { action, content } = await show(
        form([question.text, notes?.join('\n') ?? ''], fieldsFor(question)),
        JSON.stringify(question),
      );
      const answers = [content?.choice, content?.text].flat().filter((each) => typeof each === 'string');
      const given = answers.filter((each) => each.trim());
      return action === 'accept' && given.length > 0 ? given : undefined;
    },
  };
}

function fieldsFor({ choices, multiple }: Question): FormFields {
  if (!choices?.length) return { text: { type: 'string', title: 'Answer' } };
  const oneOf = { type: 'string' as const, enum: choices.map(({ label }) => label) };
  return {
    choice: multiple ? { type: 'array', title: 'Choices', items: oneOf } : { ...oneOf, title: 'Choice' },
    text: { type: 'string', title: 'Another answer' },
  };
}
