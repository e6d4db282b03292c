import type { Validation } from '@helve/core';
import type { AskedQuestion, AskUserInput } from './types.ts';
import { questionsOf } from './utils.ts';

export function validateInput(input: AskUserInput): Validation {
  return (
    questionsOf(input)
      .map(validateQuestion)
      .find(({ ok }) => !ok) ?? { ok: true }
  );
}

function validateQuestion({ question, options = [] }: AskedQuestion): Validation {
  const labels = options.map(({ label }) => label.trim());
  const repeated = labels.find((label, index) => labels.indexOf(label) !== index);
  if (!question.trim()) return refuse('question is empty. Write what you need to know.');
  if (labels.includes('')) return refuse('An option has an empty label. Name it in a few words.');
  if (repeated) return refuse(`Two options are labelled "${repeated}". Give each its own label.`);
  return { ok: true };
}

const refuse = (message: string): Validation => ({ ok: false, message });
