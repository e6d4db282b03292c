import type { Tool } from '@helve/core';
import { isObject } from '@helve/system';
import { modernize, type Schema } from './dialect.ts';
import { parameterNames } from './names.ts';

interface MendedSchema {
  jsonSchema: Tool['jsonSchema'];
  /** The model's input, under the server's own parameter names. */
  restore(input: Record<string, unknown>): Record<string, unknown>;
}

interface Fields {
  properties: [name: string, schema: unknown][];
  required: string[];
}

/** Ends the walk through definitions that refer to one another. */
const MOST_BRANCHES = 1000;

/** The server's schema, changed only where the API would refuse it. It takes all the input that the original takes. */
export function mendSchema(original: unknown): MendedSchema {
  const root = modernize(isObject(original) ? original : {});
  const { anyOf: _any, oneOf: _one, allOf: _all, $ref: _ref, ...keywords } = root;
  const fields = fieldsOf(root);
  const spellings = parameterNames(fields.properties.map(([name]) => name));
  const originals = new Map([...spellings].map(([name, spelling]) => [spelling, name]));
  const properties = [...spellings].map(([name, spelling]) => {
    const forms = fields.properties.filter(([each]) => each === name).map(([, schema]) => schema);
    const distinct = [...new Map(forms.map((form) => [JSON.stringify(form), form])).values()];
    return [spelling, distinct.length === 1 ? distinct[0] : { anyOf: distinct }];
  });
  const required = [...new Set(fields.required)].map((name) => spellings.get(name) ?? name);
  return {
    jsonSchema: {
      ...keywords,
      type: 'object',
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
    },
    restore: (input) =>
      Object.fromEntries(Object.entries(input).map(([name, value]) => [originals.get(name) ?? name, value])),
  };
}

/** The API takes no union at the top, so the fields of all branches are offered together. */
function fieldsOf(root: Schema): Fields {
  let branches = 0;
  const visit = (schema: unknown): Fields => {
    if (!isObject(schema) || ++branches > MOST_BRANCHES) return { properties: [], required: [] };
    const visitAll = (keyword: string): Fields[] => [schema[keyword] ?? []].flat().map(visit);
    const parts: Fields[] = [
      { properties: Object.entries(schema.properties ?? {}), required: (schema.required ?? []) as string[] },
      visit(typeof schema.$ref === 'string' ? follow(schema.$ref, root) : undefined),
      ...visitAll('allOf'),
      eitherOf(visitAll('anyOf')),
      eitherOf(visitAll('oneOf')),
    ];
    return { properties: parts.flatMap((part) => part.properties), required: parts.flatMap((part) => part.required) };
  };
  return visit(root);
}

function eitherOf(branches: Fields[]): Fields {
  return {
    properties: branches.flatMap((branch) => branch.properties),
    required: branches[0]?.required.filter((name) => branches.every(({ required }) => required.includes(name))) ?? [],
  };
}

function follow(reference: string, root: Schema): unknown {
  if (!reference.startsWith('#/')) return undefined;
  const steps = reference.slice(2).split('/');
  return steps.reduce<unknown>((node, step) => (isObject(node) ? node[step] : undefined), root);
}
