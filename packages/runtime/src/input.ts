import { firstChars, type Tool, ToolError } from '@helve/core';
import { isLargeInteger, parseJson } from '@helve/system';
import type { z } from 'zod';
import type { Registry } from './registry.ts';

const SHOWN_PROBLEMS = 10;

export function findTool(registry: Registry, name: string): Tool {
  const tool = registry.find(name);
  if (tool) return tool;
  const known = registry.tools.map((each) => each.name).join(', ');
  throw new ToolError(
    `There is no tool called ${firstChars(String(name), 100)}. The tools are: ${known}. New ones load at start.`,
  );
}

export function parseInput(tool: Tool, input: unknown): unknown {
  const parsed = tool.inputSchema.safeParse(input ?? {});
  if (parsed.success) return parsed.data;
  const isObject = parsed.error.issues.every(({ path, code }) => path.length > 0 || code !== 'invalid_type');
  const coerced = isObject ? tool.inputSchema.safeParse(coerceInput(input, parsed.error.issues)) : parsed;
  if (coerced.success) return coerced.data;
  const problems = parsed.error.issues
    .slice(0, SHOWN_PROBLEMS)
    .map(({ path, message }) => `- ${path.join('.') || 'input'}: ${message}`);
  throw new ToolError([`The input to ${tool.name} is not valid:`, ...problems, fieldsOf(tool)].join('\n'));
}

/**
 * Corrects mistakes that can mean only one thing: `"10"` or `"False"` in quotes, `null` for an omitted field, and a
 * `description` of the call. Any other unknown field is refused: ignoring `dryRun`, for example, would make the change.
 */
function coerceInput(input: unknown, issues: readonly z.core.$ZodIssue[]): Record<PropertyKey, unknown> {
  const fields: Record<PropertyKey, unknown> = { ...Object(input) };
  for (const issue of issues) {
    const [field] = issue.path;
    if (field === undefined && issue.code === 'unrecognized_keys' && issue.keys.includes('description')) {
      delete fields.description;
    }
    if (field === undefined) continue;
    const value = fields[field];
    if (value === null) delete fields[field];
    else if (issue.code === 'invalid_type' && typeof value === 'string') fields[field] = parseQuoted(value);
    else if (issue.code === 'invalid_type' || issue.code === 'invalid_union')
      fields[field] = withNumberAt(value, issue.path.slice(1));
  }
  return fields;
}

/** A model's large integer arrives as a string of digits, wherever it is. A tool that wants a number there gets one. */
function withNumberAt(value: unknown, [key, ...rest]: PropertyKey[]): unknown {
  if (key === undefined) return typeof value === 'string' && isLargeInteger(value) ? Number(value) : value;
  const copy = Array.isArray(value) ? [...value] : { ...Object(value) };
  copy[key] = withNumberAt(copy[key], rest);
  return copy;
}

function parseQuoted(text: string): unknown {
  const value = parseJson(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);
  return value === undefined ? text : value;
}

function fieldsOf({ name, jsonSchema }: Tool): string {
  const required = Array.isArray(jsonSchema.required) ? jsonSchema.required : [];
  const fields = Object.keys(jsonSchema.properties ?? {}).map((field) =>
    required.includes(field) ? field : `${field}?`,
  );
  return `${name} takes { ${fields.join(', ')} }.`;
}
