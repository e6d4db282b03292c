// The API checks schemas against JSON Schema 2020-12, and one bad keyword fails the whole request.
import { isObject } from '@helve/system';

export type Schema = Record<string, unknown>;

const TYPES = new Set<unknown>(['string', 'number', 'integer', 'boolean', 'object', 'array', 'null']);

const isType = (value: unknown): boolean =>
  Array.isArray(value) ? value.length > 0 && value.every((each) => TYPES.has(each)) : TYPES.has(value);
const only =
  (isValid: (value: unknown) => boolean) =>
  (value: unknown): unknown =>
    isValid(value) ? value : undefined;
const one = (value: unknown): unknown =>
  isObject(value) ? modernize(value) : typeof value === 'boolean' ? value : undefined;
const list = (value: unknown): unknown =>
  Array.isArray(value) && value.length > 0 ? value.map((each) => one(each) ?? {}) : undefined;
const named = (value: unknown): unknown =>
  isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, one(each) ?? {}])) : undefined;
const names = (value: unknown): unknown =>
  Array.isArray(value) ? [...new Set(value.filter((each) => typeof each === 'string'))] : undefined;

/** What each keyword's value becomes. Undefined drops it; the server still checks its own input. */
const SHAPES: [keywords: string, mend: (value: unknown) => unknown][] = [
  ['$schema', () => undefined],
  ['type', only(isType)],
  ['required', names],
  ['enum examples', only(Array.isArray)],
  ['title description pattern format $ref', only((value) => typeof value === 'string')],
  ['minimum maximum exclusiveMinimum exclusiveMaximum multipleOf', only(Number.isFinite)],
  ['minLength maxLength minItems maxItems minProperties maxProperties', only(Number.isInteger)],
  ['items additionalProperties propertyNames contains not if then else', one],
  ['anyOf oneOf allOf prefixItems', list],
  ['properties patternProperties $defs definitions', named],
];
const MENDS = new Map(SHAPES.flatMap(([keywords, mend]) => keywords.split(' ').map((each) => [each, mend] as const)));

/** The schema without what older drafts, or careless servers, write and 2020-12 forbids. */
export function modernize(schema: Schema): Schema {
  const source = Array.isArray(schema.items) ? { ...schema, prefixItems: schema.items } : schema;
  return Object.fromEntries(
    Object.entries(source)
      .map(([keyword, value]) => [keyword, MENDS.has(keyword) ? MENDS.get(keyword)?.(value) : value])
      .filter(([, value]) => value !== undefined),
  );
}
