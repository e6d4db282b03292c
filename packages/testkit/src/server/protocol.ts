export interface ContentBlock {
  type: string;
  [field: string]: unknown;
}

/** The fields of a Messages API request that tests use. */
export interface ModelRequest {
  model: string;
  max_tokens: number;
  stream?: boolean;
  system?: string | ContentBlock[];
  tools?: { name: string; description?: string; input_schema: Record<string, unknown> }[];
  tool_choice?: { type: string };
  messages: { role: string; content: string | ContentBlock[] }[];
  [field: string]: unknown;
}

export const blocksOf = (content: unknown): ContentBlock[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : Array.isArray(content) ? content : [];

const MAX_CACHE_BREAKPOINTS = 4;

/** Why the real API would refuse this request, if it would. */
export function findRequestError(request: ModelRequest): string | undefined {
  return toolError(request) ?? historyError(request) ?? valueError(request);
}

function toolError({ tools = [] }: ModelRequest): string | undefined {
  const seen = new Set<string>();
  for (const { name, input_schema: schema } of tools) {
    if (seen.has(name) || !/^[\w-]{1,128}$/.test(name)) return `the tool name ${name} is repeated or malformed`;
    if (schema.type !== 'object' || ['oneOf', 'anyOf', 'allOf'].some((keyword) => keyword in schema)) {
      return `the schema of ${name} is not a plain object`;
    }
    seen.add(name);
  }
  return undefined;
}

function historyError({ messages }: ModelRequest): string | undefined {
  if (messages[0]?.role !== 'user' || messages.at(-1)?.role !== 'user') return 'a user message must be first and last';
  const [open, used] = [new Set<unknown>(), new Set<unknown>()];
  for (const { role, content } of messages) {
    const blocks = blocksOf(content);
    if (!blocks.length) return 'a message is empty';
    if (role === 'assistant' && open.size) return 'a call has no result';
    for (const block of blocks) {
      const texts = [block, ...blocksOf(block.content)].filter(({ type }) => type === 'text');
      if (texts.some(({ text }) => !String(text).trim())) return 'a text block is blank';
      if (block.type === 'tool_use') {
        if (used.has(block.id)) return 'two calls have the same id';
        for (const ids of [open, used]) ids.add(block.id);
      } else if (block.type === 'tool_result') {
        if (!open.delete(block.tool_use_id)) return 'a result has no call';
      } else if (role === 'user' && open.size) return 'another block is between a call and its result';
    }
  }
  return open.size ? 'a call has no result' : undefined;
}

function valueError(request: ModelRequest): string | undefined {
  let marks = 0;
  const pending: unknown[] = [request];
  while (pending.length) {
    const value = pending.pop();
    if (typeof value === 'string' && !value.isWellFormed()) return 'a string holds a lone surrogate';
    if (typeof value !== 'object' || value === null) continue;
    if ('cache_control' in value && ++marks > MAX_CACHE_BREAKPOINTS) return 'there are too many cache breakpoints';
    for (const child of Object.values(value)) pending.push(child);
  }
  return undefined;
}
