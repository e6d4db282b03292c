// The SDK parses and writes JSON itself, and would round a 64-bit integer. Between the transport and a tool, such an
// integer is therefore a string: a random marker and its digits.
import { ToolError } from '@helve/core';
import { isLargeInteger, isObject, quoteLargeIntegers } from '@helve/system';
import { resolveReference } from './schema.ts';
import type { Schema } from './schema-keywords.ts';

const MARKER = `integer-${crypto.randomUUID()}:`;
const MARKED = new RegExp(`"${MARKER}(-?\\d+)"`, 'g');

export const markIntegers = (json: string): string => quoteLargeIntegers(json, MARKER);

export const unmarkIntegers = (json: string): string => json.replace(MARKED, '$1');

/** Leaves each marked integer as a string of digits. */
export const withoutMarkers = (text: string): string => text.replaceAll(MARKER, '');

/**
 * A large integer reaches a tool as a string of digits. This marks those that the schema wants as numbers, and refuses
 * a number that may have been rounded already.
 */
export function markArguments(input: Record<string, unknown>, root: Schema): Record<string, unknown> {
  const visit = (value: unknown, declared: unknown[]): unknown => {
    const schemas = withBranches(declared, root);
    if (Array.isArray(value)) {
      const itemSchemas = (index: number): unknown[] =>
        schemas.map((each) => Object(each.prefixItems)[index] ?? each.items);
      return value.map((item, index) => visit(item, itemSchemas(index)));
    }
    if (isObject(value)) {
      const fieldSchemas = (key: string): unknown[] =>
        schemas.map((each) => Object(each.properties)[key] ?? each.additionalProperties);
      return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, visit(field, fieldSchemas(key))]));
    }
    if (typeof value === 'number' && isLargeInteger(String(value))) {
      throw new ToolError(`${value} may have been rounded, so the call was not sent. Pass its digits as a string.`);
    }
    if (typeof value !== 'string' || !isLargeInteger(value)) return value;
    const types = schemas.flatMap(({ type }) => type);
    return !types.includes('string') && (types.includes('integer') || types.includes('number'))
      ? MARKER + value
      : value;
  };
  return visit(input, [root]) as Record<string, unknown>;
}

/** The schemas, with those that they refer to or combine. */
function withBranches(schemas: unknown[], root: Schema): Schema[] {
  const found = new Set(schemas.filter(isObject));
  for (const { $ref, anyOf, oneOf, allOf } of found) {
    const branches = [typeof $ref === 'string' && resolveReference($ref, root), anyOf, oneOf, allOf].flat();
    for (const branch of branches.filter(isObject)) found.add(branch);
  }
  return [...found];
}
