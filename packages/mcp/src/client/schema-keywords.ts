// The API checks schemas against JSON Schema 2020-12, and one bad keyword fails the whole request.
import { isObject } from '@helve/system';

export type Schema = Record<string, unknown>;

const TYPES = new Set<unknown>(['string', 'number', 'integer', 'boolean', 'object', 'array', 'null']);

const isType = (value: unknown): boolean =>
  Array.isArray(value) ? value.length > 0 && value.every((each) => TYPES.has(each)) : TYPES.has(value);
const keepIf =
  (isValid: (value: unknown) => boolean) =>
  (value: unknown): unknown =>
    isValid(value) ? value : undefined;
const subschema = (value: unknown): unknown =>
  isObject(value) ? toDraft2020(value) : typeof value === 'boolean' ? value : undefined;
const subschemaList = (value: unknown): unknown =>
  Array.isArray(value) && value.length > 0 ? value.map((each) => subschema(each) ?? {}) : undefined;
const subschemaMap = (value: unknown): unknown =>
  isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, subschema(each) ?? {}]))
    : undefined;
const uniqueStrings = (value: unknown): unknown =>
  Array.isArray(value) ? [...new Set(value.filter((each) => typeof each === 'string'))] : undefined;

/**
 * How each keyword's value is converted. Undefined drops the keyword, which is safe because the server validates its
 * input.
 */
const KEYWORD_RULES: [keywords: string, convert: (value: unknown) => unknown][] = [
  ['$schema', () => undefined],
  ['type', keepIf(isType)],
  ['required', uniqueStrings],
  ['enum examples', keepIf(Array.isArray)],
  ['title description pattern format $ref', keepIf((value) => typeof value === 'string')],
  ['minimum maximum exclusiveMinimum exclusiveMaximum multipleOf', keepIf(Number.isFinite)],
  ['minLength maxLength minItems maxItems minProperties maxProperties', keepIf(Number.isInteger)],
  ['items additionalProperties propertyNames contains not if then else', subschema],
  ['anyOf oneOf allOf prefixItems', subschemaList],
  ['properties patternProperties $defs definitions', subschemaMap],
];
const CONVERTERS = new Map(
  KEYWORD_RULES.flatMap(([keywords, convert]) => keywords.split(' ').map((each) => [each, convert] as const)),
);

/** Removes or converts the keywords that JSON Schema 2020-12 does not allow, such as those of older drafts. */
export function toDraft2020(schema: Schema): Schema {
  const source = Array.isArray(schema.items) ? { ...schema, prefixItems: schema.items } : schema;
  return Object.fromEntries(
    Object.entries(source)
      .map(([keyword, value]) => [keyword, CONVERTERS.has(keyword) ? CONVERTERS.get(keyword)?.(value) : value])
      .filter(([, value]) => value !== undefined),
  );
}
