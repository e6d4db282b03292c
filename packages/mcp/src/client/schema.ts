import type { Tool } from '@helve/core';
import { isObject } from '@helve/system';
import { parameterNames } from './names.ts';
import { type Schema, toDraft2020 } from './schema-keywords.ts';

interface NormalizedSchema {
  jsonSchema: Tool['jsonSchema'];
  /** Renames the model's parameters back to the server's names. */
  restore(input: Record<string, unknown>): Record<string, unknown>;
}

interface Fields {
  properties: [name: string, schema: unknown][];
  required: string[];
}

/** Stops the traversal of definitions that refer to each other. */
const MAX_BRANCHES = 1000;

/**
 * Changes the server's schema only where the API would reject it. The result accepts every input that the original
 * accepts.
 */
export function normalizeSchema(original: unknown): NormalizedSchema {
  const root = toDraft2020(isObject(original) ? original : {});
  const { anyOf: _any, oneOf: _one, allOf: _all, $ref: _ref, ...keywords } = root;
  const fields = fieldsOf(root);
  const safeNames = parameterNames(fields.properties.map(([name]) => name));
  const originals = new Map([...safeNames].map(([name, safeName]) => [safeName, name]));
  const properties = [...safeNames].map(([name, safeName]) => {
    const variants = fields.properties.filter(([each]) => each === name).map(([, schema]) => schema);
    const distinct = [...new Map(variants.map((variant) => [JSON.stringify(variant), variant])).values()];
    return [safeName, distinct.length === 1 ? distinct[0] : { anyOf: distinct }];
  });
  const required = [...new Set(fields.required)].map((name) => safeNames.get(name) ?? name);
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

/** The API does not accept a union at the top level, so the fields of all branches are merged. */
function fieldsOf(root: Schema): Fields {
  let branches = 0;
  const visit = (schema: unknown): Fields => {
    if (!isObject(schema) || ++branches > MAX_BRANCHES) return { properties: [], required: [] };
    const visitAll = (keyword: string): Fields[] => [schema[keyword] ?? []].flat().map(visit);
    const parts: Fields[] = [
      { properties: Object.entries(schema.properties ?? {}), required: (schema.required ?? []) as string[] },
      visit(typeof schema.$ref === 'string' ? resolveReference(schema.$ref, root) : undefined),
      ...visitAll('allOf'),
      mergeAlternatives(visitAll('anyOf')),
      mergeAlternatives(visitAll('oneOf')),
    ];
    return { properties: parts.flatMap((part) => part.properties), required: parts.flatMap((part) => part.required) };
  };
  return visit(root);
}

function mergeAlternatives(branches: Fields[]): Fields {
  return {
    properties: branches.flatMap((branch) => branch.properties),
    required: branches[0]?.required.filter((name) => branches.every(({ required }) => required.includes(name))) ?? [],
  };
}

export function resolveReference(reference: string, root: Schema): unknown {
  if (!reference.startsWith('#/')) return undefined;
  const steps = reference.slice(2).split('/');
  return steps.reduce<unknown>((node, step) => (isObject(node) ? node[step] : undefined), root);
}
