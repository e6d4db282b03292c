import { messageOf } from '@helve/core';
import { isObject, parseJson } from '@helve/system';
import { Ajv, type ErrorObject } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { OutputSchema } from '../agent/structured-output.ts';
import { UsageError } from './usage-error.ts';

const MAX_PROBLEMS = 10;

/** Compiles the value of `--json-schema`. */
export function parseOutputSchema(text: string): OutputSchema {
  const parsed = parseJson(text.trim());
  if (!isObject(parsed))
    throw new UsageError('--json-schema needs a JSON object. For a file, write --json-schema "$(cat FILE)".');
  const { $schema, type = 'object', ...keywords } = parsed;
  if (type !== 'object')
    throw new UsageError('--json-schema must have the type "object". Put any other value in a property of one.');
  const schema = { ...keywords, type } as const;
  const Validator = /draft-0\d/.test(String($schema)) ? Ajv : /2019-09/.test(String($schema)) ? Ajv2019 : Ajv2020;
  try {
    const validate = new Validator({ allErrors: true, strict: false, validateFormats: false }).compile(schema);
    const problems = (): string[] => (validate.errors ?? []).slice(0, MAX_PROBLEMS).map(describeError);
    return { schema, problemOf: (value) => (validate(value) ? undefined : problems().join('; ')) };
  } catch (error) {
    throw new UsageError(`--json-schema is not a valid JSON Schema: ${messageOf(error)}.`);
  }
}

function describeError({ instancePath, message, params }: ErrorObject): string {
  const detail = params.additionalProperty ?? params.allowedValues;
  return `${instancePath || 'the object'} ${message}${detail === undefined ? '' : ` (${JSON.stringify(detail)})`}`;
}
