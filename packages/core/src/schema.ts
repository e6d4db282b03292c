import { toJSONSchema, type z } from 'zod';
import { messageOf } from './errors.ts';

export interface InputJsonSchema {
  type: 'object';
  [keyword: string]: unknown;
}

/** llama.cpp compiles a schema into a grammar, and fails on a repetition this long. */
const LONGEST_COMPILABLE_REPEAT = 1000;

/** A tool that has settings is built more than once from the same schema. The binary starts with its own tools' entries. */
export const conversions: WeakMap<z.ZodType, InputJsonSchema> = new WeakMap();

/** The schema for the model. It omits checks that only add size or that a local server cannot compile; zod still runs them. */
export function toJsonSchema(toolName: string, schema: z.ZodType): InputJsonSchema {
  const converted = conversions.get(schema) ?? convert(toolName, schema);
  conversions.set(schema, converted);
  return converted;
}

function convert(toolName: string, schema: z.ZodType): InputJsonSchema {
  let converted: Record<string, unknown>;
  try {
    converted = toJSONSchema(schema, { io: 'input', override: ({ jsonSchema }) => simplify(jsonSchema) });
  } catch (error) {
    throw new TypeError(`${toolName}'s inputSchema must be a zod 4 schema that JSON can express: ${messageOf(error)}`);
  }
  const { $schema: _, ...keywords } = converted;
  if (keywords.type !== 'object' || keywords.anyOf || keywords.oneOf || keywords.allOf) {
    throw new TypeError(`${toolName}'s inputSchema must describe one object. Use z.object({ ... }).`);
  }
  return { ...keywords, type: 'object' };
}

function simplify(node: z.core.JSONSchema.BaseSchema): void {
  if (node.format) delete node.pattern;
  if (node.minLength === 1) delete node.minLength;
  if ((node.maxLength ?? 0) > LONGEST_COMPILABLE_REPEAT) delete node.maxLength;
  if ((node.maxItems ?? 0) > LONGEST_COMPILABLE_REPEAT) delete node.maxItems;
  if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
  if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
}
