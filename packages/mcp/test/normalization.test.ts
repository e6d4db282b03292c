// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the variables are the configuration's
import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { parseConfig } from '../src/client/config.ts';
import { serverPrefixes, toolNames } from '../src/client/names.ts';
import { normalizeSchema } from '../src/client/schema.ts';

const string = { type: 'string' };
const mend = (schema) => normalizeSchema(schema).jsonSchema;

test('a valid schema is unchanged', () => {
  const schema = {
    type: 'object',
    properties: { type: { $ref: '#/$defs/kind' }, required: { anyOf: [string, { type: 'null' }], default: null } },
    required: ['type'],
    additionalProperties: false,
    $defs: { kind: { enum: ['a', 'b'], 'x-note': 1 } },
  };
  expect(mend(schema)).toEqual(schema);
});

test('a top-level union offers all fields, and requires those that every branch requires', () => {
  const branch = (kind, field) => ({
    properties: { kind: { const: kind }, [field]: string },
    required: ['kind', field],
  });
  const $defs = { byName: branch('name', 'name') };
  expect(mend({ oneOf: [branch('id', 'id'), { $ref: '#/$defs/byName' }], $defs })).toEqual({
    type: 'object',
    properties: { kind: { anyOf: [{ const: 'id' }, { const: 'name' }] }, id: string, name: string },
    required: ['kind'],
    $defs,
  });
});

test('recursive definitions do not loop forever', () => {
  const loop = { allOf: [{ $ref: '#/$defs/loop' }, { $ref: '#/$defs/loop' }], properties: { a: string } };
  expect(mend({ $ref: '#/$defs/loop', $defs: { loop } }).properties).toEqual({ a: string });
});

test.each([
  [{ type: 'string', required: true, description: null }, string],
  [{ type: 'any' }, {}],
  [{ minimum: 0, exclusiveMinimum: true }, { minimum: 0 }],
  [{ items: [string] }, { prefixItems: [string] }],
  ['string', {}],
])('%j is converted to draft 2020-12', (old, current) => {
  expect(mend({ properties: { a: old } }).properties).toEqual({ a: current });
});

test('any JSON becomes an object schema', async () => {
  const keyword = fc.constantFrom('type', 'oneOf', 'anyOf', 'allOf', '$ref', 'properties', 'required', 'items');
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof({ maxDepth: 3 }, fc.jsonValue({ maxDepth: 1 }), fc.dictionary(keyword, tie('schema'))),
  }));
  const check = (value) => {
    const { type, oneOf, anyOf, allOf, properties } = mend(value);
    expect([type, oneOf, anyOf, allOf]).toEqual(['object', undefined, undefined, undefined]);
    for (const name of Object.keys(properties)) expect(name).toMatch(/^[\w.-]{1,64}$/);
  };
  await fc.assert(fc.property(schema, check), { seed: 1, numRuns: 300 });
});

test('names are valid and unique in any order, and no server prefix starts with another', async () => {
  const names = fc.uniqueArray(fc.string({ unit: fc.constantFrom('a', '_', '.', '😀', 'x'.repeat(30)), maxLength: 4 }));
  const check = (servers, tools) => {
    const prefixes = [...serverPrefixes(servers).values()];
    for (const prefix of prefixes) {
      expect(prefixes.filter((other) => other.startsWith(prefix))).toHaveLength(1);
      const spellings = toolNames(tools, prefix);
      expect(new Set(spellings.values()).size).toBe(tools.length);
      expect(Object.fromEntries(toolNames(tools.toReversed(), prefix))).toEqual(Object.fromEntries(spellings));
      for (const spelling of spellings.values()) expect(prefix + spelling).toMatch(/^[\w-]{1,64}$/);
    }
  };
  await fc.assert(fc.property(names, names, check), { seed: 1 });
});

test('variables are expanded once, in every string of an entry', () => {
  const env = { HOST: 'localhost', EMPTY: '', TOKEN: '$& ${HOST}' };
  expect(parseConfig({ url: 'http://${HOST}:${PORT:-80}/', headers: { a: '${TOKEN}' } }, env)).toMatchObject({
    url: 'http://localhost:80/',
    headers: { a: '$& ${HOST}' },
  });
  expect(parseConfig({ command: '${EMPTY:-node}', args: ['${EMPTY}', '$HOST'] }, env)).toMatchObject({
    command: 'node',
    args: ['', '$HOST'],
  });
});

test.each([
  [{ command: 'x', env: { KEY: '${UNSET}' } }, 'In "env.KEY": UNSET is not set'],
  [{ command: 'x', args: '--flag' }, 'In "args"'],
  [{ url: 'file:///etc' }, 'http or https'],
  [null, 'must be an object'],
])('%j is refused with a message that says what to fix', (entry, message) => {
  expect(() => parseConfig(entry, {})).toThrow(message);
});
