import { type Tool, ToolError } from '@helve/core';
import { headOf, type Registry } from '@helve/core/internal';

const SHOWN_PROBLEMS = 10;

export function findTool(registry: Registry, name: string): Tool {
  const tool = registry.find(name);
  if (tool) return tool;
  const known = registry.tools.map((each) => each.name).join(', ');
  throw new ToolError(`There is no tool called ${headOf(String(name), 100)}. The tools are: ${known}.`);
}

export function parseInput(tool: Tool, input: unknown): unknown {
  const parsed = tool.inputSchema.safeParse(input ?? {});
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, SHOWN_PROBLEMS)
    .map(({ path, message }) => `- ${path.join('.') || 'input'}: ${message}`);
  throw new ToolError([`The input to ${tool.name} is not valid:`, ...problems, fieldsOf(tool)].join('\n'));
}

function fieldsOf({ name, jsonSchema }: Tool): string {
  const required = Array.isArray(jsonSchema.required) ? jsonSchema.required : [];
  const fields = Object.keys(jsonSchema.properties ?? {}).map((field) =>
    required.includes(field) ? field : `${field}?`,
  );
  return `${name} takes { ${fields.join(', ')} }.`;
}
