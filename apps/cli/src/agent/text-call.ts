import type { Tool } from '@helve/core';

/** How the chat templates of common local models start a call. A server that fails to parse one passes it on as text. */
const CALL_MARKERS = [
  /<\/?(tool_call|function_calls?|tools)>/,
  /<function=|<invoke name=/,
  /\[TOOL_CALLS\]|\[TOOL_REQUEST\]/,
  /<[|｜](python_tag|tool[_▁]call)/,
  /\bto=functions\./,
];
const CODE = /```.*?```|`[^`\n]*`/gs;
/** A call as JSON, or in Python's syntax, that ends the reply. Models often put it in a code block. */
const FINAL_CALLS = [
  /(?:^|\n)\[?\{\s*(?:"type":\s*"function",\s*)?"name":\s*"([\w-]+)",\s*"(?:arguments|parameters|input)":.*[}\]]\s*(?:```)?$/s,
  /^(?:```tool_code\s*|\[)([\w-]+)\(.*\)\]?\s*(?:```)?$/s,
];

/** Whether a reply without calls tries to call one of these tools in its text. Markers quoted as code are ignored. */
export function hasTextCall(text: string, tools: readonly Pick<Tool, 'name'>[]): boolean {
  const names = tools.map(({ name }) => name);
  const prose = text.replace(CODE, '');
  const hasMarker = CALL_MARKERS.some((marker) => marker.test(prose));
  if (hasMarker && names.some((name) => text.includes(name))) return true;
  return FINAL_CALLS.some((pattern) => names.includes(pattern.exec(text.trim())?.[1] ?? ''));
}
