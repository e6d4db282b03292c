import type { Tool } from '@helve/core';
import { attempt } from '@helve/system';
import type { ToolView } from '@helve/ui';
import { viewFor } from './views.ts';

export interface ResolvedCall {
  /** The tool's own name, even if it was called by an alias. */
  name: string;
  input: unknown;
  /** Absent, as is `view`, if the tool is unknown or the input is invalid, because views are written for valid input. */
  tool?: Tool;
  view?: ToolView;
}

/** Finds the tool and the view with which to show a call, and parses its input. */
export function resolveCall(tools: readonly Tool[], name: string, input: unknown): ResolvedCall {
  const tool = tools.find((each) => each.name === name || each.aliases.includes(name));
  const parsed = attempt(() => tool?.inputSchema.safeParse(input));
  if (!tool || !parsed?.success) return { name: tool?.name ?? name, input };
  return { name: tool.name, input: parsed.data, tool, view: viewFor(tool) };
}

/** The subject of a call that has no view. */
export function describeInput(input: unknown): string {
  const fields = Object.entries(input ?? {});
  if (fields.length === 1 && typeof fields[0]?.[1] === 'string') return fields[0][1];
  return fields.map(([name, value]) => `${name}: ${JSON.stringify(value)}`).join(', ');
}
