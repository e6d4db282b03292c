// The SDK mirrors parameters only in `callTool`, which rejects a whole result for one malformed block.
import { isObject } from '@helve/system';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const PLAIN_VALUE = /^[!-~]([\t -~]*[!-~])?$/;
const ENCODED_VALUE = /^=\?base64\?.*\?=$/;

/** The headers that repeat the parameters marked with `x-mcp-header`, as the 2026 protocol requires over HTTP. */
export function parameterHeaders(schema: unknown, value: unknown): [name: string, value: string][] {
  if (!isObject(schema)) return [];
  if (isObject(value)) {
    return Object.entries(schema.properties ?? {}).flatMap(([key, field]) => parameterHeaders(field, value[key]));
  }
  const name = schema['x-mcp-header'];
  const isPrimitive = ['string', 'number', 'boolean'].includes(typeof value);
  if (typeof name !== 'string' || !HEADER_NAME.test(name) || !isPrimitive) return [];
  return [[`Mcp-Param-${name}`, encode(String(value))]];
}

const encode = (text: string): string =>
  PLAIN_VALUE.test(text) && !ENCODED_VALUE.test(text) ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
